"""Why JavaScript that breaks a blocking rule may be another language, or be meant to fail."""

import re
from collections.abc import Sequence

from reviews.analysers import templates
from reviews.analysers.doubts import Doubt, Subject
from reviews.analysers.javascript_process import DECLARATIONS
from reviews.analysers.violations import SYNTAX_ERROR, Module, Violation

FLOW = "it is written in Flow"

_FLOW_PRAGMA = re.compile(r"(//|\*) {0,9}@(no)?flow\b")
_FLOW_STATEMENT = re.compile(
    r"^((import|export) type(of)? |declare (var|function|class|module|type|export) |opaque type )",
    re.MULTILINE,
)
_ANNOTATION = re.compile(r"[\w)?]: *[\w?{\[(]|^(type|interface) \w")
_EXPECTS_AN_ERROR = re.compile(r"^[\w.]*\b(throws|rejects)\(|^expect\(.*\.(toThrow|throw)", re.S)


def other_language(module: Module) -> str | None:
    return FLOW if _FLOW_PRAGMA.search(module.text[:2000]) else None


def excuses(
    module: Module, errors: Sequence[Violation], *, parsed_before: bool, uses_flow: bool
) -> list[str | None]:
    """For each syntax error, the language in which it would be none."""
    first, language = errors[0], None
    if templates.explains(module, first.line):
        language = templates.TEMPLATE
    elif not module.path.lower().endswith(("ts", "tsx")):
        declares_types = not parsed_before and _FLOW_STATEMENT.search(module.text)
        language = (
            FLOW if declares_types or (uses_flow and _ANNOTATION.search(first.text)) else None
        )
    return [language] * len(errors)


def doubts_about(subject: Subject) -> Doubt:
    def doubt(violation: Violation) -> str | None:
        if violation.code == SYNTAX_ERROR:
            if DECLARATIONS.search(subject.module.path) and not subject.parsed_before:
                return "declarations never run, and TypeScript reads them more loosely"
            return None
        calls = (node for node in subject.around(violation) if node.kind == "call_expression")
        if any(_EXPECTS_AN_ERROR.match(call.text) for call in calls):
            return "the code around it expects an error"
        return None

    return doubt
