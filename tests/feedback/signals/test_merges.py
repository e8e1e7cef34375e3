import pytest

from feedback.models import Correction, Judgement, Signal
from tests.support.pull import FIXED, PROJECT, finding

pytestmark = pytest.mark.usefixtures("without_embeddings")


def script(name, **lines):
    """Twenty lines. `at_5="x"` adds a line before the fifth."""
    rows = [(lines.get(f"at_{n}"), f"{name}_step({n});") for n in range(1, 21)]
    return "".join(f"{line}\n" for row in rows for line in row if line)


def bug(name):
    return f"share = {name} / 0;"


def fix(name):
    return f"share = {name} / count;"


def lessons():
    return dict(Judgement.objects.values_list("finding__file", "lesson"))


def merge(service, pull):
    pull.repository.merge_pull(pull.number)
    service.work()


@pytest.mark.parametrize("last_push_reviewed", [True, False])
def test_each_finding_gets_the_outcome_of_its_code(service, github, model, last_push_reviewed):
    merged = {
        "fixed": {"at_5": fix("fixed")},
        "twin": {"at_5": fix("twin"), "at_18": bug("twin")},
        "otherwise": {"at_5": "share = count ? otherwise / count : 0;"},
        "ignored": {"at_5": bug("ignored")},
        "moved": {"at_15": bug("moved")},
        "left": {},
        "deleted": {},
        "silenced": {"at_5": bug("silenced") + " // noqa"},
    }
    old = {name: {"at_18": bug(name)} if name == "twin" else {} for name in merged}
    base = {f"{name}.js": script(name, **old[name]) for name in merged}
    settings = {".agnus.yml": "max_comments: 20\n"}
    service.repository = service.connect(github.create_repository(base | settings))
    model.reply(
        finding(file=f"{name}.js", line=5, severity="warning", replacement=fix(name))
        for name in merged
    )
    pull = service.reviewed_pull(
        {f"{name}.js": script(name, at_5=bug(name), **old[name]) for name in merged}
    )
    assert len(pull.inline) == len(merged)

    model.reply()
    files = {f"{name}.js": script(name, **lines) for name, lines in merged.items()}
    pull.push(files | {"arrived.js": script("arrived", at_2=bug("left"))})
    if last_push_reviewed:
        service.work()
    merge(service, pull)
    assert lessons() == {
        **dict.fromkeys(["fixed.js", "twin.js", "otherwise.js"], "accepted"),
        **dict.fromkeys(["ignored.js", "moved.js", "left.js"], "ignored"),
    }
    correction = Correction.objects.get()
    assert correction.original_diff == fix("otherwise")
    assert correction.corrected_diff == merged["otherwise"]["at_5"]


def test_an_unmerged_pull_request_teaches_nothing(service, model):
    model.reply([finding()])
    pull = service.reviewed_pull()
    pull.repository.close_pull(pull.number)
    service.work()
    assert not Signal.objects.exists()


@pytest.mark.parametrize("agent", ["author", "maintainer"], ids=["opened", "pushed"])
def test_an_agents_fix_gives_no_label_and_no_correction(service, github, model, agent):
    files = {**PROJECT, ".agnus.yml": f"agent_accounts: [{agent}]\n"}
    service.repository = service.connect(github.create_repository(files))
    model.reply([finding(replacement="line_2 = 0")])
    pull = service.reviewed_pull()
    branch = pull.clone.git("branch", "--show-current")
    pull.clone = service.repository.clone(github.maintainer)
    pull.clone.git("switch", branch)
    pull.push(FIXED)
    merge(service, pull)
    assert (Signal.objects.count(), Correction.objects.count()) == (0, 0)


def test_outcomes_do_not_depend_on_reactions_being_readable(service, github, model):
    model.reply([finding()])
    pull = service.reviewed_pull()
    github.faults.fail("GET", r"/pulls/\d+/comments", status=403, times=9)
    merge(service, pull)
    assert lessons() == {"app.py": "ignored"}
