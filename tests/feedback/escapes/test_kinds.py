import pytest

from agnus.diffs import change_from_diff, parse_diff
from feedback.escapes.kinds import explain
from feedback.escapes.reviewed import Suspects
from reviews.core.listing import Listings
from reviews.models import StoredFinding
from tests.support.learning import stored_finding
from tests.support.pull import BUGGY, PROJECT
from tests.support.repository import diff_between

DUPLICATE = {"state": "suppressed", "shown": False, "reason": "duplicate"}


@pytest.mark.parametrize(
    ("findings", "expected"),
    [
        ([{"dismissed_by": "maintainer"}], ("overruled", "dismissed")),
        ([{"line": 3}], ("missed", "")),
        ([{"line": 3}, DUPLICATE], ("overruled", "ignored")),
        ([DUPLICATE | {"reason": "shadow"}], ("held_back", "shadow")),
        ([{"shown": False}], ("held_back", "not_posted")),
        ([{"state": "resolved"}], ("missed", "")),
    ],
)
def test_what_became_of_the_findings_there(repository, findings, expected):
    pull = repository.pulls.create(number=1)
    for fields in findings:
        code = BUGGY["app.py"].splitlines()[fields.get("line", 2) - 1]
        row = stored_finding(repository, code=code)
        StoredFinding.objects.filter(pk=row.pk).update(pull=pull, **fields)
    listings = Listings(change_from_diff(parse_diff(diff_between(PROJECT, BUGGY))))
    suspects = Suspects(pull=pull, review=row.review, listings=listings, places={("app.py", 2)})
    assert explain(suspects)[:2] == expected
