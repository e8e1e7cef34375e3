"""What must hold of each parser, whatever text it is given. Any other exception is a fault."""

import math
import re
from contextlib import suppress
from dataclasses import asdict, is_dataclass

from pydantic import BaseModel

from agnus.config import OperatorConfig, ReviewSettings, read_yaml
from agnus.diffs import TextTree, change_from_diff, format_diff, parse_diff
from agnus.diffs.paths import stays_inside
from agnus.errors import BadInput
from agnus.gateway import UnusableReply
from agnus.gateway.json_replies import object_with
from reviews.jobs.commands import MAX_ARGUMENT, parse_commands
from reviews.pipeline.ground.reply import parse_reply
from reviews.publish.markdown import one_line, prose
from rules.vault import FOLDER, load_vault, patch_for, rule_file
from tests.reviews.publish.test_markdown import MARKDOWN, assert_inert

RULE_PATH = f"{FOLDER}/a.md"


def assert_storable(value):
    if is_dataclass(value):
        assert_storable(asdict(value))
    elif isinstance(value, BaseModel | dict):
        assert_storable(list(dict(value).items()))
    elif isinstance(value, list | tuple | set | frozenset):
        for item in value:
            assert_storable(item)
    elif isinstance(value, str):
        assert not re.search("[\0\ud800-\udfff]", value)
    elif isinstance(value, int | float):
        assert abs(value) < 2**63 if isinstance(value, int) else math.isfinite(value)


def vault_of(text):
    return load_vault(TextTree({RULE_PATH: text}))


def contents_of(text):
    return {standard.id: standard.content for standard in vault_of(text).standards}


def review_reply(text):
    with suppress(UnusableReply):
        reply = parse_reply(text)
        assert_storable(reply)
        for finding in reply.findings:
            assert 0 <= finding.line <= finding.last_line < 2**31
            assert finding.confidence is None or 0 <= finding.confidence <= 1
            assert finding.file.strip()
            assert finding.description.strip()


def json_reply(text):
    with suppress(UnusableReply):
        found = object_with(text, "findings", "refuted")
        assert found.keys() & {"findings", "refuted"}
        assert_storable(found)


def vault_file(text):
    vault = vault_of(text)
    assert_storable(vault)
    assert all(0 <= each.line <= len(re.split("\r\n?|\n", text)) for each in vault.problems)
    for rule in vault.standards[:3]:
        assert contents_of(rule_file(rule.id, rule.content)) == {rule.id: rule.content}
        assert patch_for(RULE_PATH, text, rule.id, rule.content.changed(statement="Say more."))


def comment(text):
    for command in parse_commands(text):
        verb, argument = command
        assert_storable(command)
        assert re.fullmatch(r"[\w-]+", verb)
        assert len(argument) <= MAX_ARGUMENT
        assert re.search(r"(?i)(^|[\r\n])\W*/agnus\b", text)


def diff(text):
    try:
        parsed = parse_diff(text)
    except BadInput as error:
        assert_storable(str(error))
        return
    assert_storable(parsed)
    for file in parsed.files:
        assert file.path
        numbers = [line.new for line in file.lines() if line.new is not None]
        assert numbers == sorted(set(numbers))
        assert all(0 < number < 2**31 for number in numbers)
    change_from_diff(parsed)
    paths = [path for file in parsed.files for path in (file.path, file.old_path)]
    if all(path is None or stays_inside(path) for path in paths):
        assert _lines_by_path(parse_diff(format_diff(parsed))) == _lines_by_path(parsed)


def _lines_by_path(parsed):
    return {file.path: [(line.old, line.new) for line in file.lines()] for file in parsed.files}


def settings_file(text):
    for model in (ReviewSettings, OperatorConfig):
        try:
            assert_storable(read_yaml(text, model, name="a.yml"))
        except BadInput as error:
            assert_storable(str(error))


def markdown(text):
    for body in (f"{prose(text)}\n\nThe end.", f"- {one_line(text)}\n\nThe end."):
        assert_storable(body)
        assert_inert(body)
        assert MARKDOWN.render(body).endswith("<p>The end.</p>\n")
