from importlib.metadata import version

import pytest

from agnus.models import AuditEvent
from workers.cli import installation


@pytest.fixture
def agnus(db, agnus_here, monkeypatch, tmp_path):
    monkeypatch.setattr(installation, "join", lambda: None)
    return lambda *arguments: agnus_here(*arguments, cwd=tmp_path)


def test_the_version(agnus):
    assert agnus("--version").stdout == f"agnus {version('agnus')}\n"


def test_a_key_is_revoked_by_its_prefix_or_an_unshared_name(agnus, api, repository):
    first, second = api("hook"), api("hook", [repository])
    assert "Several live keys" in agnus("key", "revoke", "hook").stderr
    assert agnus("key", "revoke", first.key[:10]).returncode == 0
    assert [each.get("/api/v1/rules").status_code for each in (first, second)] == [401, 200]
    assert agnus("key", "list").stdout.splitlines() == [
        f"{first.key[:10]}  hook     revoked  hook  (every repository)",
        f"{second.key[:10]}  hook     live     hook  (team/project)",
    ]
    assert agnus("key", "revoke", "HOOK").returncode == 0
    assert AuditEvent.objects.filter(kind="key_revoked").count() == 2
