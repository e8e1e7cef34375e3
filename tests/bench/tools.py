"""The CPU of a read and of a search by the model, with git's, on Django's source."""

import json
import random
import tempfile

from platformdirs import user_cache_path

from agnus.config import OperatorConfig, ReviewSettings
from agnus.gateway import Gateway, ToolCall
from agnus.git.changes import open_change
from agnus.git.process import Git
from reviews.analysers.secrets.scan import scan_secrets
from reviews.core.request import Request
from reviews.pipeline.ask.tools import Tools
from reviews.pipeline.ground.readable import ReadableCode
from tests.bench.graph import report, timed
from tests.bench.load.changes import Project
from tests.support.repository import GitRepository

REVIEWS, READS = 10, 5
PATTERNS = (
    *("def get_prep_value", r"\bmark_safe\(", "class .*Middleware", "USE_TZ", "import warnings"),
    *("no_such_name", r"resolve_expression\(", "(?i)csrf_token", "is_usable", r"self\._meta\.pk"),
)


def tools_for(change):
    request = Request(change=change, settings=ReviewSettings(), gateway=Gateway(OperatorConfig()))
    scan = scan_secrets(change)
    return Tools(ReadableCode(request, scan.change), scan.mask)


def run(tools, results, name, **arguments):
    with timed(results):
        tools.run([ToolCall(id="1", name=name, arguments=json.dumps(arguments))], room=40_000)


def main():
    project, drawing = (
        Project(user_cache_path("agnus", ensure_exists=True) / "bench", 1),
        random.Random(1),
    )
    paths = [path for path, text in project.base.items() if len(text) > 1000]
    reads, searches = [], []
    with tempfile.TemporaryDirectory() as folder:
        repository = GitRepository(folder)
        old = repository.commit(project.base)
        for edit in project.usual(REVIEWS):
            new = repository.commit(edit.files)
            with open_change(Git(folder=repository.path), old, new) as change:
                tools = tools_for(change)
                for path in drawing.sample(paths, READS):
                    run(tools, reads, "read_file", path=path)
                for pattern in drawing.sample(PATTERNS, 3):
                    run(tools, searches, "search", pattern=pattern)
            old = new
    report("A read", reads)
    report("A process's first search", searches[:1])
    report("A search", searches[1:])


main()
