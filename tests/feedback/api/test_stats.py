from datetime import timedelta

from django.utils import timezone

from agnus.repositories.connect import create_repository
from feedback.corrections.intake import submit_correction
from feedback.proposals.decisions import approve_proposal, dismiss_proposal
from tests.support.proposals import pending_proposal, stored_rule

URL = "/api/v1/feedback/stats"


def test_stats_count_corrections_and_the_rules_that_came_of_them(api, repository):
    rare, often = stored_rule(repository, "Avoid globals."), stored_rule(repository)
    approve_proposal(pending_proposal(repository), "maintainer")
    approve_proposal(pending_proposal(repository, "Print less.", evidence=3, rule=often), "author")
    dismiss_proposal(pending_proposal(repository, "Use tabs."), "maintainer")
    pending_proposal(repository, "Avoid mutable globals.", rule=rare)
    submit_correction(original_diff="a", corrected_diff="b", sent_by="author")
    assert api().get(URL).json() == {
        "total_corrections": 7,
        "by_type": {"new_rule": 2, "improve_existing": 4, "adjust_scope": 0},
        "by_status": {"pending": 2, "approved": 4, "dismissed": 1},
        "rules_created": 1,
        "rules_improved": 1,
        "top_violated_rules": [
            {"rule_id": often.pk, "statement": "Print less.", "correction_count": 3},
            {"rule_id": rare.pk, "statement": "Avoid globals.", "correction_count": 1},
        ],
    }


def test_filters_and_a_limited_key_narrow_them(api, repository):
    other = create_repository("team/other")[0]
    approve_proposal(pending_proposal(repository, evidence=2), "maintainer")
    submit_correction(original_diff="a", corrected_diff="b", sent_by="author")

    def counted(client, **query):
        stats = client.get(URL, query).json()
        return stats["total_corrections"], stats["rules_created"]

    assert counted(api(), repository=repository.name) == (2, 1)
    assert counted(api(), repository=other.name) == counted(api("hook", [other])) == (0, 0)
    assert counted(api(), since="2020-01-01") == (3, 1)
    assert counted(api(), since=(timezone.now() + timedelta(days=1)).isoformat()) == (0, 0)


def test_more_rules_cost_no_more_queries(api, repository, django_assert_num_queries):
    client = api()
    for count in range(1, 13):
        pending_proposal(repository, f"New {count}.", rule=stored_rule(repository, f"Old {count}."))
        with django_assert_num_queries(6):
            assert len(client.get(URL).json()["top_violated_rules"]) == min(count, 10)
