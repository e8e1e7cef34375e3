"""An open finding, when its rule changes between two reviews."""

from reviews.models import StoredFinding
from reviews.requests import review_pull
from rules.editing import change_rule, create_rule, retire_rule
from rules.values import RuleContent
from tests.support.corpus import NO_PRINT
from tests.support.pull import app

BY = {"author": "maintainer", "cause": ""}


def test_it_stays_one_open_finding_whichever_rule_sets_its_severity(service):
    assert service.repository  # connects it
    repository = service.stored_repository
    owner, content = {"organisation": repository.organisation}, RuleContent(**NO_PRINT)
    shared = create_rule(content.changed(severity="error"), **owner, **BY)
    pull = service.reviewed_pull({"app.py": app(line_2="print(1)")})

    def reviewed_again():
        review_pull(repository, pull.number)
        service.work()
        return *StoredFinding.objects.values_list("state", "severity").get(), len(pull.inline)

    override = create_rule(content, **owner, repository=repository, overrides=shared, **BY)
    assert reviewed_again() == ("open", "warning", 1)
    retire_rule(override, **BY)
    change_rule(shared, content.changed(severity="info"), **BY)
    assert reviewed_again() == ("open", "info", 1)
