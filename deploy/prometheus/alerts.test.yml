# promtool test rules alerts.test.yml
rule_files:
  - alerts.yml

tests:
  - name: one web process that answers is enough
    interval: 1m
    input_series:
      - series: up{job="agnus", instance="a"}
        values: 0x20
      - series: up{job="agnus", instance="b"}
        values: 1x10 0x9
    alert_rule_test:
      - { alertname: AgnusDown, eval_time: 10m }
      - alertname: AgnusDown
        eval_time: 15m
        exp_alerts:
          - exp_labels: { job: agnus, severity: critical }
            exp_annotations:
              summary: No web process answers the scrape.

  - name: a target that was never found is down
    interval: 1m
    input_series:
      - series: up{job="other"}
        values: 1x10
    alert_rule_test:
      - alertname: AgnusDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: { job: agnus, severity: critical }
            exp_annotations:
              summary: No web process answers the scrape.

  - name: the scheduler stops
    interval: 1m
    input_series:
      - series: agnus_scheduler_heartbeat_age_seconds{job="agnus"}
        values: 30x10 90+60x10
    alert_rule_test:
      - { alertname: AgnusSchedulerDown, eval_time: 10m }
      - alertname: AgnusSchedulerDown
        eval_time: 15m
        exp_alerts:
          - exp_labels: { job: agnus, severity: critical }
            exp_annotations:
              summary: No scheduler is running, so retries and dropped jobs wait.

  - name: two web processes bring one alert
    interval: 1m
    input_series:
      - series: agnus_oldest_due_job_age_seconds{job="agnus", instance="a", queue="reviews"}
        values: 0+60x20
      - series: agnus_oldest_due_job_age_seconds{job="agnus", instance="b", queue="reviews"}
        values: 0+60x20
    alert_rule_test:
      - { alertname: AgnusReviewsWaiting, eval_time: 8m }
      - alertname: AgnusReviewsWaiting
        eval_time: 15m
        exp_alerts:
          - exp_labels: { job: agnus, severity: critical }
            exp_annotations:
              summary: A review has waited 15m 0s for a worker.

  - name: no worker takes a queue
    interval: 1m
    input_series:
      - series: agnus_oldest_due_job_age_seconds{job="agnus", queue="analysis"}
        values: 0+60x90
    alert_rule_test:
      - { alertname: AgnusBackgroundJobsWaiting, eval_time: 60m }
      - alertname: AgnusBackgroundJobsWaiting
        eval_time: 80m
        exp_alerts:
          - exp_labels: { job: agnus, queue: analysis, severity: warning }
            exp_annotations:
              summary: A job has waited over an hour in the analysis queue.

  - name: only a new failure fires
    interval: 1m
    input_series:
      - series: agnus_jobs{job="agnus", queue="reviews", state="failed"}
        values: 4x10 5x80
    alert_rule_test:
      - { alertname: AgnusJobsFailed, eval_time: 80m }
      - alertname: AgnusJobsFailed
        eval_time: 15m
        exp_alerts:
          - exp_labels: { job: agnus, queue: reviews, severity: warning }
            exp_annotations:
              summary: A job in the reviews queue failed for good in the last hour.

  - name: reviews turn incomplete
    interval: 1m
    input_series:
      - series: agnus_reviews_total{job="agnus", status="done", verdict="pass"}
        values: 0+3x90
      - series: agnus_reviews_total{job="agnus", status="failed", verdict="incomplete"}
        values: 0x30 1+1x60
      - series: agnus_reviews_total{job="agnus", status="superseded", verdict="none"}
        values: 0+9x90
    alert_rule_test:
      - { alertname: AgnusReviewsIncomplete, eval_time: 30m }
      - alertname: AgnusReviewsIncomplete
        eval_time: 80m
        exp_alerts:
          - exp_labels: { job: agnus, severity: warning }
            exp_annotations:
              summary: 25% of reviews are incomplete or failed.

  - name: reviews slow down
    interval: 1m
    input_series:
      - series: agnus_review_duration_seconds_bucket{job="agnus", kind="pull_request", le="300.0"}
        values: 0+2x30 61+1x60
      - series: agnus_review_duration_seconds_bucket{job="agnus", kind="pull_request", le="900.0"}
        values: 0+2x91
      - series: agnus_review_duration_seconds_bucket{job="agnus", kind="pull_request", le="+Inf"}
        values: 0+2x91
    alert_rule_test:
      - { alertname: AgnusReviewsSlow, eval_time: 30m }
      - alertname: AgnusReviewsSlow
        eval_time: 80m
        exp_alerts:
          - exp_labels: { job: agnus, severity: warning }
            exp_annotations:
              summary: One review in ten takes over 5 minutes from its webhook.

  - name: an endpoint starts to fail
    interval: 1m
    input_series:
      - series: agnus_model_calls_total{job="agnus", endpoint="main", model="m"}
        values: 0+4x60
      - series: agnus_model_errors_total{job="agnus", endpoint="main", model="m"}
        values: 0x20 2+2x40
    alert_rule_test:
      - { alertname: AgnusModelErrors, eval_time: 20m }
      - alertname: AgnusModelErrors
        eval_time: 50m
        exp_alerts:
          - exp_labels: { job: agnus, endpoint: main, model: m, severity: warning }
            exp_annotations:
              summary: 50% of requests to main fail.

  - name: cost is not counted once for each web process
    interval: 1m
    input_series:
      - series: agnus_model_cost_total{job="agnus", instance="a", endpoint="main", model="m"}
        values: 0+0.5x70 37+2x80
      - series: agnus_model_cost_total{job="agnus", instance="b", endpoint="main", model="m"}
        values: 0+0.5x70 37+2x80
    alert_rule_test:
      - { alertname: AgnusCostHigh, eval_time: 70m }
      - alertname: AgnusCostHigh
        eval_time: 140m
        exp_alerts:
          - exp_labels: { job: agnus, severity: warning }
            exp_annotations:
              summary: Models cost 120 in the last hour.
