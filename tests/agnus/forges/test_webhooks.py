"""The webhook readers on small payloads, good and bad."""

import hmac
import json
import subprocess
import sys
from contextlib import suppress
from functools import reduce
from urllib.parse import urlencode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agnus.errors import BadInput
from agnus.forges import webhooks
from agnus.forges.values import (
    Commented,
    ForgeKind,
    PullChanged,
    PullClosed,
    PullEdited,
    RepositoryChanged,
)

GITHUB, GITEA = webhooks(ForgeKind.GITHUB), webhooks(ForgeKind.GITEA)
either = pytest.mark.parametrize("reader", [GITHUB, GITEA], ids=["github", "gitea"])
FORM = {"content-type": "application/x-www-form-urlencoded"}


def named(event="pull_request"):
    return {"x-github-event": event, "X-GITEA-EVENT": event}


def payload(**changes):
    """A keyword is a path into the JSON, with `__` between its parts."""
    user = {"login": "author"}
    pull = {"number": 1, "title": "Größe", "body": None, "state": "open", "user": user}
    pull |= {"head": {"sha": "a" * 40}, "base": {"sha": "b" * 40, "ref": "main"}}
    whole = {
        "action": "opened",
        "repository": {"id": 1, "full_name": "team/project", "private": False},
        "pull_request": pull,
        "issue": {"number": 1, "pull_request": {}},
        "comment": {"id": 2, "body": "Hi", "user": user, "created_at": "2026-01-01T00:00:00Z"},
    }
    for path, value in changes.items():
        *parents, key = path.split("__")
        reduce(dict.get, parents, whole)[key] = value
    return json.dumps(whole).encode()


def signed(content, secret):
    digest = hmac.new(secret.encode(), content, "sha256").hexdigest()
    return {"X-Hub-Signature-256": f"sha256={digest}", "x-gitea-signature": digest}


@either
def test_signature_must_match_body_and_secret(reader):
    assert reader.is_signed(signed(b"{}", "right"), b"{}", "right")
    assert not reader.is_signed(signed(b"{}", "wrong"), b"{}", "right")
    assert not reader.is_signed(signed(b"{}", "right"), b"{ }", "right")
    assert not reader.is_signed(signed(b"{}", ""), b"{}", "")
    assert not reader.is_signed({}, b"{}", "right")


@either
@pytest.mark.parametrize("signature", ["", "é" * 64, "\ud800", "\0"])
@pytest.mark.parametrize("extra", [{}, FORM])
def test_odd_signature_is_simply_wrong(reader, signature, extra):
    headers = {"X-Hub-Signature-256": f"sha256={signature}", "X-Gitea-Signature": signature}
    assert not reader.is_signed(headers | extra, b"\xff{}", "secret")


@either
def test_form_reads_like_json_and_null_body_is_empty(reader):
    form = urlencode({"payload": payload()}).encode()
    event = reader.event(named() | FORM, form)
    assert event == reader.event(named(), payload())
    assert (event.pull.title, event.pull.description) == ("Größe", "")
    assert reader.is_signed(FORM | signed(form if reader is GITHUB else payload(), "s"), form, "s")


def test_forgejos_own_headers_are_enough():
    body = payload(action="synchronized")
    headers = {
        "X-Forgejo-Event": "pull_request",
        "X-Forgejo-Event-Type": "pull_request_sync",
        "X-Forgejo-Delivery": "one",
        "X-Forgejo-Signature": signed(body, "secret")["x-gitea-signature"],
    }
    assert GITEA.is_signed(headers, body, "secret")
    assert GITEA.delivery_id(headers) == "one"
    assert isinstance(GITEA.event(headers, body), PullChanged)


@either
@pytest.mark.parametrize(
    ("event", "changes"),
    [
        ("push", {}),
        ("pull_request", {"action": "assigned"}),
        ("pull_request", {"action": "edited", "changes": {"body": {"from": ""}}}),
        ("issue_comment", {"action": "edited"}),
        ("issue_comment", {"action": "created", "issue__pull_request": None}),
    ],
)
def test_event_of_no_use_is_ignored(reader, event, changes):
    assert reader.event(named(event), payload(**changes)) is None


@pytest.mark.parametrize(
    ("event", "action", "expected"),
    [
        *[
            ("pull_request", action, PullChanged)
            for action in ("opened", "reopened", "ready_for_review", "synchronize")
        ],
        ("pull_request", "closed", PullClosed),
        ("pull_request", "converted_to_draft", None),
        ("issue_comment", "created", Commented),
        ("pull_request_review_comment", "created", Commented),
        ("pull_request_review_thread", "resolved", None),
        ("repository", "renamed", RepositoryChanged),
        ("installation", "created", None),
        ("installation_repositories", "added", None),
        ("ping", None, None),
    ],
)
def test_each_of_githubs_events_is_read_as_its_kind(event, action, expected):
    read = GITHUB.event(named(event), payload(action=action))
    assert (read and type(read)) is expected
    assert read is None or read.repository.name == "team/project"


@pytest.mark.parametrize("former", ["wip: Size", "[WIP] Size", "Draft: Größe"])
def test_gitea_title_that_loses_its_prefix_is_ready(former):
    edit = {"action": "edited", "changes": {"title": {"from": former}}}
    assert isinstance(GITEA.event(named(), payload(**edit)), PullChanged)
    assert isinstance(GITEA.event(named(), payload(**edit, pull_request__draft=True)), PullEdited)


@either
@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("action", ["opened"]),
        ("pull_request", None),
        *[("pull_request__number", bad) for bad in ("1", True, 0, 2**31, 1.5)],
        ("pull_request__title", "a\0b"),
        ("pull_request__base__ref", "main\n"),
        *[("pull_request__head__sha", bad) for bad in ("--upload-pack=x", "a" * 40 + "\n", "")],
        ("repository__id", 2**63),
        *[("repository__full_name", bad) for bad in ("../x", "a//c", "a", "a/b c", "a/b\n")],
    ],
)
def test_bad_field_is_named(reader, path, value):
    with pytest.raises(BadInput, match=path.replace("__", ".")):
        reader.event(named(), payload(**{path: value}))


@either
@pytest.mark.parametrize("event", ["pull_request", "ping"])
@pytest.mark.parametrize(
    "body",
    [b"", b"[]", b"{", b"\xff", b'{"a":' * 100_000, b'{"a":' + b"9" * 100_000 + b"}"],
    ids=["empty", "list", "cut", "binary", "deep", "huge"],
)
def test_malformed_json_is_bad_input(reader, event, body):
    with pytest.raises(BadInput, match="Malformed"):
        reader.event(named(event), body)


@either
def test_other_malformed_deliveries_are_bad_input(reader):
    with pytest.raises(BadInput):
        reader.event(named(), payload(pull_request__title="\ud800"))
    with pytest.raises(BadInput, match="payload"):
        reader.event(named() | FORM, b"other=1")
    with pytest.raises(BadInput, match="Event is missing"):
        reader.event({}, payload())
    with pytest.raises(BadInput, match="Delivery"):
        reader.delivery_id({"X-GitHub-Delivery": "a\0", "X-Gitea-Delivery": "a" * 101})


@either
@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    event=st.sampled_from(["pull_request", "issue_comment", "pull_request_review_comment"]),
    action=st.sampled_from(["opened", "edited", "created"]),
    path=st.sampled_from(["changes", "issue", "comment__created_at", "pull_request__user"]),
    value=st.recursive(
        st.none() | st.integers() | st.floats() | st.text(),
        lambda inner: st.dictionaries(st.sampled_from(["title", "from", "login"]), inner),
        max_leaves=3,
    ),
)
def test_no_value_raises_anything_but_bad_input(reader, event, action, path, value):
    with suppress(BadInput):
        read = reader.event(named(event), payload(action=action, **{path: value}))
        assert read is None or read.repository.name == "team/project"


def test_reading_webhooks_loads_no_client_library():
    script = (
        "import sys, agnus.forges as f; [f.webhooks(kind) for kind in f.ForgeKind];"
        "print({'github', 'httpx2'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
