"""The numbers in docs/limits.md are those of the code."""

import re
from pathlib import Path
from pkgutil import resolve_name

from django.conf import settings

from agnus.config import OperatorConfig, ReviewSettings
from agnus.config.analysers import CommandAnalyser
from agnus.config.endpoints import Endpoint
from agnus.config.forge_limits import HOSTED_GITHUB
from agnus.jobs.kinds import JobKind
from agnus.web.logins import WINDOW_SECONDS

MB = 2**20
HOURLY, BURST = HOSTED_GITHUB.calls


def of(module, *names, unit=1):
    return [resolve_name(f"{module}:{name}") / unit for name in names]


def default(model, field):
    return [model.model_fields[field].default]


def logins(name):
    return [*of("agnus.web.logins", name), WINDOW_SECONDS / 60]


# Plain numbers are a library's or a field's, and test_limits.py pins them.
NUMBERS = {
    "Request body": [settings.DATA_UPLOAD_MAX_MEMORY_SIZE / MB],
    "JSON body": of("agnus.api.parsers", "MAX_VALUES"),
    "JSON nesting": [201],
    "Fields of a query or form": [settings.DATA_UPLOAD_MAX_NUMBER_FIELDS],
    "Requests of a key": [settings.REQUESTS_PER_KEY],
    "Requests for the API's description": of("agnus.api.throttles", "MAX_KEYLESS_REQUESTS"),
    "Page of a list": of("agnus.api.pages", "MAX_PAGE_SIZE"),
    "Each of files": of("reviews.api.reviews", "MAX_FILE_BYTES", unit=MB)
    + of("reviews.api.reviews", "MAX_PATH_LENGTH"),
    "Reason for a vote or dismissal": of("feedback.models.signal", "MAX_REASON"),
    "Search of reviews or the audit log": of("agnus.admin.read_only", "MAX_SEARCH_WORDS"),
    "From one address": logins("MAX_FROM_ADDRESS"),
    "For one account": logins("MAX_FOR_ACCOUNT"),
    "From an account's known browsers": logins("MAX_FROM_KNOWN_BROWSERS"),
    "Diff": of("agnus.diffs.parser", "MAX_DIFF_BYTES", unit=MB)
    + of("agnus.diffs.parser", "MAX_DIFF_FILES", "MAX_DIFF_LINES"),
    "Diff with its skipped files": of("agnus.diffs.bulk", "MAX_BULK_BYTES", unit=MB)
    + of("agnus.diffs.bulk", "MAX_BULK_FILES"),
    "Line of a diff that names its files": of("agnus.diffs.paths", "MAX_PATH_LENGTH", unit=1 / 2),
    "File that is read whole": of("agnus.diffs.sizes", "MAX_FILE_BYTES", unit=MB),
    "Line of a file": of("agnus.diffs.sizes", "MAX_LINE_CHARACTERS"),
    "File": of("agnus.config.yaml", "MAX_CHARACTERS"),
    "Nesting": of("agnus.config.yaml", "MAX_DEPTH"),
    "With aliases expanded": of("agnus.config.yaml", "MAX_VALUES", "MAX_EXPANDED_CHARACTERS"),
    "ignore": [1000, 300],
    "Code in one call": of("reviews.pipeline.ask.calls", "MAX_BATCH_CHARACTERS"),
    "Requests for a review": default(OperatorConfig, "max_model_calls"),
    "Time for a call": default(Endpoint, "timeout"),
    "Response": of("agnus.gateway.transport", "MAX_RESPONSE_BYTES"),
    "Reply": of("agnus.gateway.json_replies", "MAX_CHARACTERS", "MAX_DEPTH")
    + of("reviews.pipeline.ground.reply", "MAX_FINDINGS"),
    "Broken JSON objects in a reply": of(
        "agnus.gateway.json_replies", "MAX_FALSE_STARTS", "MAX_CHARACTERS_IN_FALSE_STARTS"
    ),
    "Title and description shown to it": of(
        "reviews.pipeline.ground.prompt", "MAX_TITLE", "MAX_DESCRIPTION"
    ),
    "A finding's prose, and its code": of("reviews.pipeline.ground.reply", "MAX_PROSE", "MAX_CODE"),
    "Findings in the second look": of("reviews.pipeline.arbitrate.second_look", "MAX_FINDINGS"),
    "Function shown around a hunk": of("reviews.core.enclosing", "MAX_FUNCTION_LINES"),
    "Deleted files shown to it": of("reviews.core.batches", "MAX_DELETED_LINES"),
    "Guides shown to it": of("reviews.context.history.guides", "MAX_GUIDES"),
    "Turns with tools": [20],
    "One turn": of("reviews.pipeline.ask.tools", "MAX_CALLS_IN_A_TURN")
    + of("agnus.gateway.turns", "MAX_RESULTS"),
    "One read or list": of(
        "reviews.pipeline.ask.tools", "MAX_LINES_READ", "MAX_LINE_READ", "MAX_LISTED"
    ),
    "One search": [500, *of("reviews.pipeline.ask.search", "MAX_MATCHES", "MAX_MATCHES_IN_A_FILE")],
    "Time for a turn's searches": of("reviews.pipeline.ask.search", "MAX_SECONDS"),
    "Text that is embedded": of("agnus.gateway.embedder", "MAX_CHARACTERS")
    + of("agnus.gateway.local_embeddings", "MAX_TOKENS"),
    "Time for ruff, and for javascript": of("reviews.analysers.python.ruff", "TIMEOUT_SECONDS")
    + of("reviews.analysers.javascript", "TIMEOUT_SECONDS"),
    "Time for a command": default(CommandAnalyser, "timeout"),
    "Files exported for a command": of("reviews.analysers.commands.export", "MAX_FILES")
    + of("reviews.analysers.commands.export", "MAX_BYTES", unit=MB),
    "Output of a tool": of("reviews.analysers.process", "MAX_OUTPUT_BYTES", unit=MB),
    "Findings of one rule on one line": of(
        "reviews.pipeline.analyse.checks", "MAX_OF_A_KIND_ON_A_LINE"
    ),
    "Lines that a fix by ruff replaces": of(
        "reviews.analysers.python.ruff", "MAX_FIXED_CHARACTERS"
    ),
    "Source file": of("reviews.context.graph.parser", "MAX_CHARACTERS", "MAX_MEAN_LINE"),
    "Syntax": of("reviews.context.graph.parser", "MAX_DEPTH"),
    "Changed files and symbols": of(
        "reviews.context.graph.graph", "MAX_CHANGED_FILES", "MAX_SYMBOLS"
    ),
    "Search for a symbol's callers": of(
        "reviews.context.graph.callers", "MAX_FILES_PER_SYMBOL", "MAX_CALLS_PER_FILE"
    ),
    "Files searched for a change's callers": of(
        "reviews.context.graph.graph", "MAX_DIRECT_FILES", "MAX_INDIRECT_FILES"
    ),
    "Functions embedded for a file": of("reviews.context.graph.vectors", "MAX_FUNCTIONS_PER_FILE"),
    "Inline, in one review": default(ReviewSettings, "max_comments")
    + of("reviews.publish.publisher", "MAX_INLINE_COMMENTS"),
    "Body": of("reviews.publish.bodies", "MAX_BODY"),
    "Comment read for a command, and the command's argument": of(
        "reviews.jobs.commands", "MAX_COMMENT", "MAX_ARGUMENT"
    ),
    "Statement, rationale and pattern": of(
        "rules.values", "MAX_STATEMENT", "MAX_RATIONALE", "MAX_PATTERN"
    ),
    "Examples of each kind": of("rules.values", "MAX_EXAMPLES", "MAX_EXAMPLE"),
    "Scope and tags": of("rules.values", "MAX_SCOPE", "MAX_TAGS", "MAX_TAG"),
    "Vault file": of("rules.vault.reader", "MAX_FILE_CHARACTERS"),
    "Vault": of("rules.vault.loader", "MAX_FILES", "MAX_RULES", "MAX_CHARACTERS"),
    "Each side": of("feedback.corrections.intake", "MAX_CODE_CHARACTERS"),
    "context, file_paths and evaluation_ids": of(
        "feedback.corrections.intake", "MAX_CONTEXT_CHARACTERS", "MAX_PATHS", "MAX_FINDINGS"
    ),
    "Files in one agnus correct": of("workers.client.corrections", "MAX_FILES"),
    "Guides of a repository": of("feedback.discovery.guides", "MAX_GUIDES", "MAX_GUIDE_CHARACTERS"),
    "Drafting in one run": of("feedback.discovery.study", "MAX_CALLS", "MAX_PROPOSALS"),
    "Imported threads": of(
        "reviews.context.history.imports", "MAX_THREADS", "MAX_REPLIES", "MAX_TEXT"
    ),
    "Reviews of one repository at once": [settings.REVIEWS_PER_REPOSITORY],
    "Git mirrors on one machine": [settings.MIRRORS_MEGABYTES],
    "Time for git": of("agnus.git.fetches", "TIMEOUT_SECONDS")
    + of("agnus.git.process", "TIMEOUT_SECONDS"),
    "Calls to a forge": [
        HOURLY.limit,
        BURST.limit,
        BURST.seconds,
        *(each.limit for each in HOSTED_GITHUB.writes),
    ],
    "Calls in one catch-up, for an account": of("reviews.jobs.catch_up", "DEFAULT_CALLS"),
    "Time for a forge call": of("agnus.forges.api", "TIMEOUT"),
    "One list from a forge": of("agnus.forges.api", "MAX_PAGES"),
    "One attempt": [JobKind.time_limit / 60],
    "Attempts": of("agnus.jobs.run", "MAX_FAILURES", "MAX_POSTPONEMENTS")
    + of("agnus.jobs.run", "MAX_WAIT_SECONDS", unit=3600)
    + of("agnus.jobs.sweeper", "MAX_LOST_LEASES"),
    "Fixes in a loop": [
        ReviewSettings().loop.max_rounds,
        *of("agnus.config.sections", "MAX_ROUNDS"),
    ],
    "agnus review waiting for the service": of("workers.client.service", "WAIT_SECONDS", unit=60),
    "A backup, less its database": of("workers.backups.archive", "MAX_SIDE_BYTES", unit=MB),
    "History read by agnus evaluate": of("feedback.scoring.rows", "MAX_ROWS", "MAX_LINE"),
}


def test_the_table_gives_the_numbers_that_the_code_has():
    page = (Path(__file__).parents[1] / "docs" / "limits.md").read_text()
    plain = re.sub(r"\]\([^)]*\)|[\[`]|(?<=\d),(?=\d)", "", page)
    rows = [line.split("|")[2:4] for line in plain.splitlines() if line.startswith("|")]
    written = {what.strip(): list(map(int, re.findall(r"\d+", limit))) for what, limit in rows}
    assert {what: numbers for what, numbers in written.items() if numbers} == NUMBERS
