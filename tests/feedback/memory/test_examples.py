from agnus.jobs import enqueue
from agnus.repositories.connect import create_repository
from feedback.models import Embedding
from tests.support.learning import settle, stored_finding, vote
from tests.support.model import error
from tests.support.pull import finding
from tests.support.submissions import run_jobs

HEADING = "## Examples of feedback your team found helpful"
LIKE_THE_DIFF = "line_2 = line_1 / 0"


def examples(team):
    """That part of the next review's prompt."""
    assert team.review()["verdict"] == "pass"
    return team.model.prompts[-1].partition(HEADING)[2].partition("\n## ")[0]


def test_the_five_accepted_comments_most_like_the_diff_are_in_the_prompt(team):
    for n in range(5):
        team.judge("accepted", description=f"Near {n}.", code=LIKE_THE_DIFF)
        team.judge("accepted", description=f"Far {n}.", code="socket.close()")
    team.judge("rejected", description="Unwanted.", code=LIKE_THE_DIFF)
    settle(stored_finding(team.repository, description="Unwanted.", code=LIKE_THE_DIFF), "rejected")
    shown = examples(team)
    assert [shown.count(text) for text in ("Near", LIKE_THE_DIFF, "Far", "Unw")] == [5, 5, 0, 0]

    team.configure(feedback={"examples": 0})
    assert examples(team) == ""


def test_a_changed_vote_withdraws_the_example_at_once(team):
    row = team.judge("accepted", description="Guard the divisor.")
    assert "Guard the divisor." in examples(team)
    vote(row, "rejected")
    assert not Embedding.objects.exists()
    assert examples(team) == ""


def test_nothing_crosses_repositories(team):
    other = create_repository("team/other")[0]
    for _ in range(6):
        vote(stored_finding(other, description="Theirs.", code=LIKE_THE_DIFF), "accepted")
    team.judge("accepted", description="Ours.", code="socket.close()")
    shown = examples(team)
    assert ("Ours." in shown, "Theirs." in shown) == (True, False)


def test_another_models_vectors_are_never_used_and_are_made_again(team):
    team.judge("accepted", description="Guard the divisor.")
    run_jobs()
    team.configure("newer")
    assert examples(team) == ""
    enqueue("embed")
    assert "Guard the divisor." in examples(team)
    assert {each.model.split()[0] for each in Embedding.objects.all()} == {"newer"}


def test_vectors_of_another_size_under_the_same_name_do_not_fail_a_review(team):
    team.judge("accepted")
    run_jobs()
    Embedding.objects.update(vector=[1, 0])
    assert examples(team) == ""


def test_without_embeddings_the_review_goes_on_and_its_receipt_says_so(team):
    team.judge("accepted", description="Guard the divisor.")
    team.model.script_embeddings(error(503), error(503))
    report = team.review(finding())
    assert (report["verdict"], len(report["findings"])) == ("fail", 1)
    assert report["receipt"]["embeddings"].startswith("unavailable")

    enqueue("embed")
    assert "Guard the divisor." in examples(team)
