"""An audition for a terminal."""

import re
from collections.abc import Iterator
from itertools import groupby
from textwrap import shorten

from agnus.vocabulary import counted
from reviews.audition.report import Report

MAX_PLACES = 3

# A commit message or a model could otherwise send escape codes, or turn the text around.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_STOPPED = {
    "budget": "The budget ran out. A request needs room for its prompt and its longest answer.",
    "interrupted": "Interrupted. This is what was finished.",
}
_UNDECIDED = {
    "unjudged": "Not judged",
    "incomplete": "In an incomplete review",
    "not_run": "Not reviewed",
}


def as_text(report: Report) -> str:
    lines = [*_cases(report), *(_summary(report) if "models" in report else [_count(report)])]
    passed_over = [f"  {number:,}: {why}" for why, number in report["passed_over"].items()]
    lines += ["", "Passed over:", *passed_over] if passed_over else []
    return "\n".join(_CONTROL.sub(" ", line) for line in (*lines, *report["notes"]))


def _count(report: Report) -> str:
    if not report["changes"]:
        return "No cases were found."
    return f"{counted(len(report['cases']), 'bug')} in {counted(report['changes'], 'change')}."


def _cases(report: Report) -> Iterator[str]:
    for head, group in groupby(report["cases"], lambda row: row["head"]):
        rows = list(group)
        size = counted(rows[0]["changed_lines"], "line")
        yield f"{head[:10]} {_short(rows[0]['title'])} ({size})"
        for row in rows:
            source = f"fixed in {row['fix'][:10]}" if row["fix"] else "labelled"
            places = [f"{each['file']}:{each['line']}" for each in row["places"]]
            more = f" and {len(places) - MAX_PLACES} more" if places[MAX_PLACES:] else ""
            yield f"  {source}: {_short(row['subject'])}"
            yield f"    at {', '.join(places[:MAX_PLACES])}{more}"
            for name, ruling in row.get("outcomes", {}).items():
                said = ruling["reason"]
                if finding := ruling["finding"]:
                    said = f"{finding['file']}:{finding['line']}: {finding['description']}"
                outcome = ruling["outcome"].replace("_", " ")
                yield f"    {name}: {outcome}. {_short(said, 300)}".rstrip()
        yield ""


def _summary(report: Report) -> Iterator[str]:
    models = report["models"]
    columns = [_column(model, report) for model in models]
    for label in columns[0]:
        if label not in _UNDECIDED.values() or any(each[label] != "0" for each in columns):
            cells = (each[label].ljust(max(map(len, each.values())) + 3) for each in columns)
            yield f"{label:26}{''.join(cells)}".rstrip()
    yield ""
    yield f"Judge, {report['judge']['name']}: {_spent(report['judge'])}."
    yield f"In all: {_spent(report['total'])}, {report['total']['seconds']:,} s."
    if report["stopped"]:
        yield _STOPPED[report["stopped"]]


def _column(model: Report, report: Report) -> dict[str, str]:
    alone = {"Caught by it alone": f"{model['caught_alone']} of {report['judged_for_all']}"}
    return {
        "": model["name"],
        "Bugs caught": f"{model['caught']} of {model['caught'] + model['missed']}",
        **(alone if len(report["models"]) > 1 else {}),
        **{label: str(model[outcome]) for outcome, label in _UNDECIDED.items()},
        "Changes reviewed": f"{model['changes_reviewed']} of {report['changes']}",
        "Changes blocked": str(model["changes_blocked"]),
        "Comments per change": _figure(model["comments_per_change"], ".1f"),
        "Blocks per change": _figure(model["blocks_per_change"], ".1f"),
        "Tokens read (cached)": f"{model['input_tokens']:,} ({model['cached_tokens']:,})",
        "Tokens written": f"{model['output_tokens']:,}",
        "Cost": _figure(model["cost"], ".4f", "no prices"),
        "Time": f"{model['seconds']:,} s",
    }


def _spent(spending: Report) -> str:
    tokens = counted(spending["input_tokens"] + spending["output_tokens"], "token")
    return f"{tokens}, cost {_figure(spending['cost'], '.4f', 'unknown')}"


def _figure(value: float | None, form: str, lacking: str = "-") -> str:
    return lacking if value is None else format(value, form)


def _short(text: str, width: int = 100) -> str:
    return shorten(text, width, placeholder="...")
