import pytest

from agnus.models import Connection, Job
from tests.support.command import agnus
from tests.support.model import error
from workers.doctor import checks


def test_with_nothing_running_it_says_how_to_start():
    done = agnus("doctor")
    assert (done.returncode, "Start it with `agnus up`" in done.stdout) == (1, True)
    assert "ok   model: none set" in done.stdout


def test_an_unreachable_database_is_named_without_its_password(tmp_path):
    done = agnus("doctor", env={"DATABASE_URL": f"postgresql://agnus:hidden@/db?host={tmp_path}"})
    assert "FAIL database: Cannot reach DATABASE_URL" in done.stdout
    assert "hidden" not in done.stdout + done.stderr


@pytest.fixture
def faults(db, monkeypatch):
    """By subject. The test's own database stands joined, and has no worker."""
    monkeypatch.setattr(checks, "join_installation", lambda: None)
    monkeypatch.setattr(checks, "PING_SECONDS", 0)
    return lambda: {
        check.subject.split()[0]: check.message for check in checks.diagnose() if not check.passed
    }


def test_with_no_worker_it_says_to_start_one(faults):
    assert "`agnus worker`" in faults()["queue"]
    assert not Job.objects.exists()


def test_with_no_redis_it_names_the_setting(faults, settings, tmp_path):
    settings.REDIS_URL = f"unix://{tmp_path}/none"
    assert "REDIS_URL" in faults()["queue"]


def test_a_dead_token_is_to_be_replaced(faults, gitea):
    Connection.objects.create(kind="gitea", base_url=gitea.url, target="team", token="revoked")
    assert "`agnus connect` again" in faults()["forge"]


def test_a_refused_model_key_names_its_setting(faults, model, monkeypatch):
    for name, value in model.env.items():
        monkeypatch.setenv(name, value)
    model.respond = lambda prompt: error(401)
    assert "OPENAI_API_KEY" in faults()["model"]
