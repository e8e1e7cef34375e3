# Reviews each merge request in CI, and shows the findings in its Code Quality report.
# Include it in .gitlab-ci.yml. Set the variable AGNUS_PACKAGE (what pip installs, such as
# git+https://… or a wheel's address). For a model, add OPENAI_API_KEY, or else AGNUS_URL and
# AGNUS_API_KEY, as masked variables. A project that is connected to the service needs no such job.
agnus-review:
  stage: test
  image: python:3.12
  needs: []
  interruptible: true
  timeout: 20 minutes
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  before_script:
    - pip install --quiet "$AGNUS_PACKAGE"
  script:
    # In a pipeline for merged results, the checkout also holds what the target branch has gained.
    - >-
      agnus review --format gitlab
      "--base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
      "--title=$CI_MERGE_REQUEST_TITLE" > .git/code-quality.json || verdict=$?
    # Only now, or the review would take its own report for a changed file.
    - mv .git/code-quality.json gl-code-quality-report.json
    - exit "${verdict:-0}"
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
