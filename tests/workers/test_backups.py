"""With an external database. `test_up.py` takes the embedded stack through a round trip."""

import io
import json
import os
import stat
import subprocess
from zipfile import ZipFile

import psycopg
import pytest
from django.conf import settings
from django.db import connection

from agnus import audit
from agnus.errors import BadInput
from agnus.repositories.connect import create_repository
from tests.support.command import agnus
from tests.support.databases import address, empty_database, sql
from tests.support.programs import cached_programs
from tests.support.stack import AGNUS
from workers.backups.archive import DUMP, MANIFEST, MAX_SIDE_BYTES, opened
from workers.backups.home_files import move_in, staged
from workers.backups.restore import restore_database
from workers.backups.save import back_up, replacing
from workers.runtime.database import holding_schema
from workers.runtime.migrate import check_secrets
from workers.stack.programs import DATABASE_AND_QUEUE

__all__ = ["empty_database"]

NAMES = "SELECT name FROM agnus_repository"
SCHEMA = """
    SELECT tgname::text FROM pg_trigger WHERE NOT tgisinternal
    UNION ALL SELECT indexname FROM pg_indexes WHERE schemaname = 'public' ORDER BY 1"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("AGNUS_HOME", str(tmp_path / "home"))
    clients = DATABASE_AND_QUEUE.install(cached_programs())
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{clients}")
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@pytest.fixture
def source(transactional_db, postgres_server):
    check_secrets()
    create_repository("team/project")
    audit.record("connection_created", actor="maintainer", subject="team")
    return address(postgres_server, connection.settings_dict["NAME"])


_made = []


@pytest.fixture
def good(request, home, transactional_db):  # asked for late, it would not commit
    """The bytes of one backup, made once from a home with its secrets and settings."""
    if not _made:
        old = home.with_name("old")
        (old / "secrets").mkdir(parents=True)
        (old / "secrets" / "SECRET_KEY").write_text(settings.SECRET_KEY)
        (old / "agnus.yml").write_text("preset: legacy\n")
        lines = [f"FEEDBACK_SECRET={settings.FEEDBACK_SECRET}", "AGNUS_CONFIG=agnus.yml"]
        lines += [f"database_url={request.getfixturevalue('source')}"]
        (old / ".env").write_text("\r\n".join(lines), encoding="utf-8-sig")
        done = agnus("backup", "-", env={"AGNUS_HOME": old}, text=False)
        assert (done.returncode, done.stderr) == (0, b"")
        _made.append(done.stdout)
    return _made[0]


def changed(backup, name, change):
    """A sound archive, but for that member."""
    with ZipFile(io.BytesIO(backup)) as old, ZipFile(output := io.BytesIO(), "w") as new:
        members = {each: old.read(each) for each in old.namelist()}
        for each, content in (members | {name: change(members.get(name))}).items():
            new.writestr(each, content)
    return output.getvalue()


def saying(backup, **fields):
    return changed(backup, MANIFEST, lambda text: json.dumps(json.loads(text) | fields))


def load(backup, url, *, overwrite=False):
    with opened(io.BytesIO(backup)) as archive:
        restore_database(url, archive, overwrite=overwrite)


def unpack(backup):
    with opened(io.BytesIO(backup)) as archive, staged(archive) as files:
        return move_in(files)


def test_an_older_backup_is_restored_whole_and_migrated(source, empty_database, home):
    with replacing(home / "now") as file:
        assert sorted(back_up(source, file)) == ["FEEDBACK_SECRET", "SECRET_KEY"]
    assert stat.S_IMODE((home / "now").stat().st_mode) == 0o600
    load((home / "now").read_bytes(), empty_database)
    # As a release from before sessions would have left it.
    sql(empty_database, "DROP TABLE django_session")
    sql(empty_database, "DELETE FROM django_migrations WHERE app = 'sessions'")
    back_up(empty_database, older := io.BytesIO())
    sql(empty_database, "CREATE TABLE later (); UPDATE agnus_repository SET name = 'team/later'")

    env = {name: getattr(settings, name) for name in ("SECRET_KEY", "FEEDBACK_SECRET")}
    env |= {"DATABASE_URL": empty_database}
    done = agnus("restore", "-", "--overwrite", env=env, input=older.getvalue(), text=False)
    assert done.returncode == 0, done.stderr
    assert sql(empty_database, NAMES) == [("team/project",)]
    assert sql(empty_database, SCHEMA) == sql(source, SCHEMA)
    assert sql(empty_database, "SELECT to_regclass('later')") == [(None,)]
    assert ("database_restored",) in sql(empty_database, "SELECT kind FROM agnus_auditevent")
    with pytest.raises(psycopg.Error, match="append-only"):
        sql(empty_database, "DELETE FROM agnus_auditevent")


def test_data_is_lost_to_no_restore_that_is_unasked_for_or_fails(good, empty_database):
    load(good, empty_database)
    sql(empty_database, "UPDATE agnus_repository SET name = 'team/later'")
    with pytest.raises(BadInput, match="add --overwrite"):
        load(good, empty_database)
    with pytest.raises(BadInput, match=r"changed nothing.*pg_restore"):
        load(changed(good, DUMP, lambda dump: dump[:-200]), empty_database, overwrite=True)
    sql(empty_database, "CREATE SEQUENCE in_the_way; DROP TABLE django_session")
    sql(empty_database, "ALTER SEQUENCE in_the_way RENAME TO django_session")
    with pytest.raises(BadInput, match=r"changed nothing.*psql.*already exists"):
        load(good, empty_database, overwrite=True)
    assert sql(empty_database, NAMES) == [("team/later",)]


def test_a_database_in_use_is_not_replaced(good, source):
    with pytest.raises(BadInput, match="Stop web, workers and scheduler"):
        load(good, source, overwrite=True)


def test_another_programs_database_is_neither_replaced_nor_saved(good, empty_database):
    sql(empty_database, "CREATE TABLE invoices ()")
    with pytest.raises(BadInput, match="another program's tables"):
        load(good, empty_database, overwrite=True)
    with pytest.raises(BadInput, match="no Agnus data"):
        back_up(empty_database, io.BytesIO())


def test_a_failed_backup_leaves_the_last_one(good, empty_database, postgres_server, home):
    load(good, empty_database)
    superuser = address(postgres_server, empty_database.partition("@/")[2].partition("?")[0])
    sql(superuser, "CREATE TABLE unreadable ()")
    (home / "nightly").write_bytes(good)
    with pytest.raises(BadInput, match="permission denied"), replacing(home / "nightly") as file:
        back_up(empty_database, file)
    assert [path.read_bytes() for path in home.iterdir()] == [good]


def test_a_backup_waits_for_a_migration_and_fails_if_it_is_stopped(empty_database, home):
    command, env = [AGNUS, "backup", home / "file"], os.environ | {"DATABASE_URL": empty_database}
    with (
        holding_schema(empty_database),
        subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as backup,
    ):
        said = backup.stderr.readline()
        backup.terminate()
        backup.communicate()
    assert said.startswith("Waiting for another migration")
    assert (backup.returncode, list(home.iterdir())) == (3, [])


@pytest.mark.parametrize(("name", "cause"), [(".", "no ordinary file"), ("a/b", "No such file")])
def test_a_place_that_cannot_take_a_backup_is_named(home, name, cause):
    with pytest.raises(BadInput, match=cause), replacing(home / name):
        pass


def test_a_home_with_no_database_is_not_saved_as_an_empty_one(home):
    done = agnus("backup", home / "file")
    assert (done.returncode, list(home.iterdir())) == (2, [])
    assert "holds no database" in done.stderr


SPOILED = {
    "empty": (lambda good: b"", "no Agnus backup"),
    "truncated": (lambda good: good[:-30], "cut short"),
    "damaged": (lambda good: good[:5000] + b"damage" + good[5006:], "fails its checksum"),
    "foreign": (lambda good: good.replace(MANIFEST.encode(), b"other-things.json"), "but no Agnus"),
    "newer": (lambda good: saying(good, migrations=[["agnus", "9999_next"]]), "agnus.9999_next"),
    "newer format": (lambda good: saying(good, format=2), "format is unknown"),
    "outside": (lambda good: changed(good, "home/../file", lambda _: ""), "outside the home"),
    "huge": (lambda good: changed(good, "home/a", lambda _: bytes(MAX_SIDE_BYTES)), "over 10 MB"),
}


@pytest.mark.parametrize(("spoil", "cause"), SPOILED.values(), ids=SPOILED)
def test_an_unfit_file_is_refused_before_anything_changes(good, home, spoil, cause):
    with pytest.raises(BadInput, match=cause):
        unpack(spoil(good))
    assert list(home.iterdir()) == []


def test_a_new_home_gets_private_settings_but_not_the_old_servers(good, home):
    assert unpack(good) == []
    files = [home / ".env", home / "agnus.yml", home / "secrets" / "SECRET_KEY"]
    assert [stat.S_IMODE(path.stat().st_mode) for path in files] == [0o600] * 3
    assert "AGNUS_CONFIG" in files[0].read_text()
    assert "database_url" not in files[0].read_text()


def test_a_used_home_keeps_its_settings_and_loses_its_mirrors(good, home):
    (home / "mirrors" / "1.git").mkdir(parents=True)
    (home / "secrets").mkdir()
    (home / "secrets" / "SECRET_KEY").write_text("of the data that is replaced")
    (home / ".env").write_text(ours := f"FEEDBACK_SECRET={settings.FEEDBACK_SECRET}")
    assert ".env.restored" in unpack(good)[0]
    assert (home / ".env").read_text() == ours
    assert (home / "secrets" / "SECRET_KEY").read_text() == settings.SECRET_KEY
    assert not (home / "mirrors").exists()


def test_a_restore_into_another_database_leaves_the_embedded_ones_key(good, home, monkeypatch):
    (home / "secrets").mkdir()
    (home / "secrets" / "SECRET_KEY").write_text("of the embedded data")
    monkeypatch.setenv("DATABASE_URL", "postgresql:///scratch")
    monkeypatch.setenv("SECRET_KEY", settings.SECRET_KEY)
    unpack(good)
    assert (home / "secrets" / "SECRET_KEY").read_text() == "of the embedded data"


def test_no_run_of_restores_loses_a_secret(good, home):
    (home / "secrets").mkdir()
    (home / ".env").write_text(f"FEEDBACK_SECRET={settings.FEEDBACK_SECRET}")
    (home / ".env.restored").write_text("of an earlier restore")
    for key in ("first", "second", "second"):
        (home / "secrets" / "SECRET_KEY").write_text(key)
        assert "SECRET_KEY.replaced" in unpack(good)[-1]
    kept = sorted(path.read_text() for path in home.glob("secrets/SECRET_KEY.*"))
    assert kept == ["first", "second"]
    assert (home / ".env.restored").read_text() == "of an earlier restore"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("DATABASE_URL", "SECRET_KEY is not set.*home/secrets/SECRET_KEY"),
        ("FEEDBACK_SECRET", "FEEDBACK_SECRET differs.*home/.env"),
    ],
)
def test_a_secret_that_could_not_read_the_data_stops_the_restore(good, monkeypatch, name, message):
    monkeypatch.setenv(name, "another")
    with pytest.raises(BadInput, match=message):
        unpack(good)


def test_a_backup_from_before_a_rotation_takes_the_fallback(good, monkeypatch):
    monkeypatch.setenv("SECRET_KEY", "rotated")
    monkeypatch.setenv("SECRET_KEY_FALLBACKS", f"first, {settings.SECRET_KEY}")
    assert unpack(good) == []


def test_no_backup_is_made_that_a_restore_would_refuse(source, home):
    (home / ".env").write_text("#" * MAX_SIDE_BYTES)
    with pytest.raises(BadInput, match="over 10 MB"), replacing(home / "backup") as file:
        back_up(source, file)
    assert not (home / "backup").exists()
