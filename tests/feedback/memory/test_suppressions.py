import pytest

from agnus.repositories.connect import create_repository
from feedback.memory.suppressions import OTHER_FILES, dismissed_signatures, lift
from feedback.models import Suppression
from tests.support.learning import settle, stored_finding, vote
from tests.support.pull import finding

NAG = {"description": "Replace the magic number with a named constant.", "severity": "warning"}
REWORDED = NAG | {"description": "This magic number should be replaced by a named constant."}


def held_back(team, remark):
    """Why the next review does not post it, or None if it does."""
    report = team.review(finding(**remark))
    assert len(report["findings"]) + len(report["suppressed"]) == 1
    return next((each["reason"] for each in report["suppressed"]), None)


def test_a_remark_dismissed_on_two_findings_does_not_come_back(team):
    first = vote(team.judge("rejected", **NAG), "rejected")
    assert held_back(team, NAG) is None
    team.judge("rejected", **NAG)
    (suppressed,) = team.review(finding(**NAG))["suppressed"]
    assert (suppressed["reason"], suppressed["detail"]) == (
        "dismissed",
        "Dismissed 2 times in *.py.",
    )
    assert Suppression.objects.get().times_applied == 1

    vote(first, "accepted")
    assert (held_back(team, NAG), Suppression.objects.count()) == (None, 0)


@pytest.mark.parametrize(("limit", "votes", "reason"), [(1, 1, "dismissed"), (3, 2, None)])
def test_the_limit_is_configurable(team, limit, votes, reason):
    team.configure(feedback={"dismissal_limit": limit})
    for _ in range(votes):
        team.judge("rejected", **NAG)
    assert held_back(team, NAG) == reason


def test_a_rewording_is_suppressed_unless_one_like_it_was_accepted(team):
    team.judge("rejected", **NAG), team.judge("rejected", **NAG)
    assert held_back(team, REWORDED) == "similar_to_dismissed"
    assert held_back(team, {}) is None
    team.judge("accepted", description="Use a named constant for this magic number.")
    assert held_back(team, REWORDED) is None


def test_rejections_for_other_files_or_repositories_do_not_count(team):
    other = create_repository("team/other")[0]
    for _ in range(2):
        team.judge("rejected", OTHER_FILES, file="tests/test_app.py", **NAG)
        vote(stored_finding(other, **NAG), "rejected")
    assert held_back(team, NAG) is None


def test_lifting_brings_back_the_remark_and_its_rewordings_until_dismissed_afresh(team):
    team.judge("rejected", **NAG), team.judge("rejected", **NAG)
    assert held_back(team, REWORDED)
    lift(Suppression.objects.filter(kind="meaning"), "maintainer")
    assert (held_back(team, NAG), held_back(team, REWORDED)) == (None, None)
    assert not Suppression.objects.filter(lifted_at=None).exists()
    team.judge("rejected", **NAG), team.judge("rejected", **NAG)
    assert held_back(team, NAG) == "dismissed"


@pytest.mark.parametrize("severity", ["critical", "error"])
def test_a_blocker_is_said_however_often_its_like_was_dismissed(team, severity):
    grave = NAG | {"severity": severity}
    team.judge("rejected", **grave), team.judge("rejected", **grave)
    assert (held_back(team, grave), Suppression.objects.count()) == (None, 0)


def test_a_secret_is_reported_however_often_it_was_dismissed(team):
    files = {"keys.txt": "token = gh" + "p_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hJ3kL6\n"}
    for _ in range(3):
        (secret,) = team.review(files=files)["findings"]
        vote(team.repository.findings.get(pk=secret["id"]), "rejected")
    assert secret["source"] == "scanner"
    assert not Suppression.objects.exists()


def test_rejections_of_a_curated_rule_suppress_nothing(repository):
    for _ in range(2):
        row = vote(stored_finding(repository, curated=True, rule_id="no-magic"), "rejected")
    assert row.finding.protected
    assert not Suppression.objects.exists()


def test_four_ignored_weigh_one_rejection_and_a_fix_outweighs_them(repository):
    def reaches_one():
        return bool(dismissed_signatures(repository.pk, [row.signature], 1))

    for ignored in range(1, 5):
        row = settle(stored_finding(repository), "rejected")
        assert reaches_one() == (ignored == 4)
    settle(stored_finding(repository), "accepted")
    assert not reaches_one()


def test_a_changed_vote_is_no_longer_listed_as_a_cause(repository):
    first, *rest = (vote(stored_finding(repository, **NAG), "rejected") for _ in range(3))
    vote(first, "accepted")
    assert {each.pk for each in Suppression.objects.get().causes.all()} == {r.pk for r in rest}
