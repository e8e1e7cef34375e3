import pytest

from agnus import environment
from agnus.environment import number, secret, setting
from agnus.errors import BadInput


@pytest.fixture(autouse=True)
def dotenv(tmp_path, monkeypatch):
    monkeypatch.setenv("AGNUS_HOME", str(tmp_path))
    return tmp_path / ".env"


@pytest.mark.parametrize(
    "text",
    [
        "AGNUS_MODEL=small",
        "\ufeffAGNUS_MODEL=small\r\n\r\n",
        "# The model\n\n  export AGNUS_MODEL = 'small'  # cheap\n",
        'agnus_model="small"\n',
    ],
)
def test_a_dotenv_is_read_as_people_save_it(dotenv, text):
    dotenv.write_bytes(text.encode())
    assert setting("AGNUS_MODEL") == "small"


@pytest.mark.parametrize("line", ["KEY: hidden", 'KEY="hidden', "hidden", "set KEY=hidden"])
def test_a_malformed_line_is_named_but_not_quoted(dotenv, line):
    dotenv.write_text(f"AGNUS_MODEL=small\n\n{line}\n")
    with pytest.raises(BadInput, match="line 3: expected NAME=value") as refusal:
        setting("AGNUS_MODEL")
    assert "hidden" not in str(refusal.value).replace(str(dotenv), "")


def test_a_dotenv_in_another_encoding_is_refused(dotenv):
    dotenv.write_text("AGNUS_MODEL=small", encoding="utf-16")
    with pytest.raises(BadInput, match="UTF-8"):
        setting("AGNUS_MODEL")


def test_the_environment_wins_even_when_blank(dotenv, monkeypatch):
    dotenv.write_text("AGNUS_MODEL=small")
    monkeypatch.setenv("AGNUS_MODEL", "")
    assert setting("AGNUS_MODEL") is None


def test_a_config_named_in_the_dotenv_lies_beside_it(dotenv):
    dotenv.write_text("AGNUS_CONFIG=agnus.yml")
    assert setting("AGNUS_CONFIG") == str(dotenv.with_name("agnus.yml"))


def test_a_generated_secret_is_kept_and_private(tmp_path):
    assert secret("SECRET_KEY") == secret("SECRET_KEY") != secret("FEEDBACK_SECRET")
    assert (tmp_path / "secrets").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("name", "value", "read"),
    [
        ("AGNUS_WORKER_THREADS", "0", lambda: number("AGNUS_WORKER_THREADS", 1)),
        ("AGNUS_BASE_URL", "agnus.example.com", environment.base_url),
        ("AGNUS_BASE_URL", "http://[::1", environment.base_url),
        ("DATABASE_URL", "mysql://db", environment.database),
        ("REDIS_URL", "localhost:6379", environment.redis_url),
    ],
)
def test_a_bad_setting_is_named(monkeypatch, name, value, read):
    monkeypatch.setenv(name, value)
    with pytest.raises(BadInput, match=name):
        read()
