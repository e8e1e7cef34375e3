import pytest

from tests.support.pull import FIXED, Pull, app, finding
from tests.support.waiting import wait_until

pytestmark = pytest.mark.xdist_group("installation")

NAG = "Replace the magic number with a named constant."
REWORDED = "A named constant would be clearer than this magic number."


@pytest.fixture
def repository(installation, gitea):
    return installation.repository_on(gitea, private=True)


def reviewed(installation, repository, remark, **lines):
    installation.model.reply([remark])
    pull = Pull(repository, {"app.py": app(**lines or {"line_2": "line_1 / 0"})})
    installation.wait_for_review(pull)
    return pull


def rows(installation, repository, columns, table):
    query = f"""SELECT {columns} FROM {table} JOIN agnus_repository r ON r.id = repository_id
        WHERE r.name = %s ORDER BY 1"""
    return installation.stack.sql(query, [repository.name])


def lessons(installation, repository):
    return [row[0] for row in rows(installation, repository, "lesson", "feedback_judgement")]


def embed(installation):
    if "the rest wait" in (outcome := installation.run_job("embed", "embeddings")):
        pytest.skip(f"The embedding model cannot be downloaded. {outcome}")


def poll_reactions(installation):
    # Other tests' pull requests share this account's allowance, and would come first.
    installation.stack.sql("DELETE FROM agnus_spenttoken")
    installation.stack.sql("DELETE FROM feedback_pollturn")
    installation.run_job("poll-reactions")


def test_a_click_on_thumbs_up_shapes_the_next_review(installation, gitea, repository, page):
    pull = reviewed(installation, repository, finding())
    page.goto(f"{gitea.url}/user/login?redirect_to=/{repository.name}/pulls/{pull.number}")
    page.fill("[name=user_name]", gitea.author.name)
    page.fill("[name=password]", gitea.author.password)
    page.press("[name=password]", "Enter")
    page.get_by_role("link", name="Yes").click()
    page.get_by_text("signal recorded: accepted").wait_for()
    cursor = "getComputedStyle(document.querySelector('.cursor')).animationDuration"
    assert page.evaluate(cursor) == "1.1s"
    fonts = "document.fonts.ready.then(all => [...all].map(font => [font.family, font.status]))"
    assert page.evaluate(fonts) == [["JetBrains Mono", "loaded"]]

    embed(installation)
    reviewed(installation, repository, finding(line=9), line_9="line_8 / 0")
    heading = "## Examples of feedback your team found helpful"
    assert "This divides by zero." in installation.model.prompts[-1].partition(heading)[2]


def test_a_remark_dismissed_twice_is_suppressed_when_reworded(installation, gitea, repository):
    nag = finding(description=NAG, category="style")
    first, second = (reviewed(installation, repository, nag, line_2=n) for n in (86400, 3600))
    first.reply(gitea.author, "/agnus dismiss not important")
    wait_until(lambda: first.state() == "success", "the block to be lifted")
    assert "(by `author`)" in first.summary

    reactions = f"/issues/comments/{second.inline[0]['id']}/reactions"
    repository.add_collaborator(gitea.stranger, "read")
    repository.api("POST", reactions, user=gitea.stranger, json={"content": "-1"})
    poll_reactions(installation)
    assert (lessons(installation, repository), second.state()) == (["rejected"], "failure")
    repository.api("POST", reactions, user=gitea.maintainer, json={"content": "-1"})
    poll_reactions(installation)
    assert lessons(installation, repository) == ["rejected", "rejected"]

    embed(installation)
    reworded = nag | {"description": REWORDED, "severity": "warning"}  # a blocker is never hidden
    third = reviewed(installation, repository, reworded, line_2=1440)
    assert (third.inline, third.state()) == ([], "success")
    found = rows(installation, repository, "reason, detail", "reviews_storedfinding")
    assert found[-1] == ("similar_to_dismissed", f"Dismissed 2 times in other words: {NAG}")


def test_a_fix_counts_after_a_squash_that_deletes_the_branch(installation, gitea, repository):
    pull = reviewed(installation, repository, finding())
    installation.model.reply(fixed=["B1"])
    pull.push(FIXED)
    assert installation.wait_for_review(pull) == "pass"
    path = f"/repos/{repository.name}/pulls/{pull.number}/merge"
    options = {"Do": "squash", "delete_branch_after_merge": True}
    wait_until(lambda: gitea.request("POST", path, json=options).is_success, "the merge")
    assert wait_until(lambda: lessons(installation, repository), "the outcome") == ["accepted"]
    assert [each["name"] for each in repository.api("GET", "/branches")] == ["main"]
