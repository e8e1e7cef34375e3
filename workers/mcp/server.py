"""The tools as a client sees them. Their docstrings are what the agent reads."""

import asyncio
import inspect
import logging
import sys
from collections.abc import AsyncIterator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager, redirect_stdout
from importlib.metadata import version
from importlib.resources import files
from itertools import count
from typing import Annotated, Any
from uuid import UUID

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from agnus.diffs.paths import MAX_PATH_LENGTH
from agnus.environment import setting
from agnus.errors import BadInput, TryLater
from agnus.redaction.secrets import mask_message
from reviews.pipeline.ground.prompt import MAX_DESCRIPTION, MAX_TITLE
from workers.client.corrections import MAX_CHARACTERS, LocalCorrection
from workers.mcp.checkout import Checkout
from workers.mcp.correction import SentCorrection, correct
from workers.mcp.review import AgentReview, review_of
from workers.mcp.rules import AgentRules, rules_for

MAX_PATHS = MAX_FINDINGS = 200
MAX_REF = 1000
MAX_WHY = 10_000  # as in the API
MAX_ERROR = 2000
PROGRESS_SECONDS = 5

logger = logging.getLogger(__name__)

Base = Annotated[
    str,
    Field(
        max_length=MAX_REF,
        description="The git ref that the work will be merged into. Leave it out for the usual "
        "base, the main branch.",
    ),
]
Paths = Annotated[
    list[Annotated[str, Field(max_length=MAX_PATH_LENGTH)]],
    Field(
        min_length=1,
        max_length=MAX_PATHS,
        description="Files, from the checkout's root or absolute. They need not exist yet.",
    ),
]
Code = Annotated[str, Field(max_length=MAX_CHARACTERS)]


@contextmanager
def _naming_the_cause() -> Iterator[None]:
    """Of any other exception than ToolError, the SDK tells the client nothing."""
    try:
        yield
    except (BadInput, TryLater) as error:
        raise ToolError(mask_message(str(error))[:MAX_ERROR]) from error
    except Exception as error:
        logger.exception("A tool failed.")
        cause = mask_message(f"{type(error).__name__}: {error}")
        raise ToolError(f"Agnus itself failed. {cause}"[:MAX_ERROR]) from error


class Tools:
    """The SDK runs those that are not `async` on threads, so none holds up a ping."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        # One at a time: an agent that gives up and asks again must not multiply the model's bill.
        self._reviewer = ThreadPoolExecutor(1, "review")

    @asynccontextmanager
    async def lifespan(self, _: MCPServer[None]) -> AsyncIterator[None]:
        # The SDK points descriptors 0 and 1 away from the protocol, for children too, but only
        # while it serves. What `print` had buffered, or a review still under way, would outlast it.
        with redirect_stdout(sys.stderr), self._reviewer:
            yield

    async def review_working_tree(
        self,
        context: Context[Any, Any],
        base: Base = "",
        title: Annotated[str, Field(max_length=MAX_TITLE, description="Of the change.")] = "",
        description: Annotated[
            str, Field(max_length=MAX_DESCRIPTION, description="What the change is meant to do.")
        ] = "",
    ) -> AgentReview:
        """Review the working tree as its pull request would be reviewed: all commits, edits and
        new files since it left the base. Use it when a change is ready, and again after fixes.
        With `base` HEAD, it reviews only uncommitted work.

        Returns the verdict, the findings, and what was not reviewed. It changes no file. It may
        call a paid model and take minutes, so do not call it after every edit.
        """
        review = asyncio.get_running_loop().run_in_executor(
            self._reviewer, review_of, self._checkout, base, title, description
        )
        try:
            # Some clients wait for as long as they hear of progress.
            for seconds in count(0, PROGRESS_SECONDS):
                await context.report_progress(seconds, message="Reviewing")
                await asyncio.wait([review], timeout=PROGRESS_SECONDS)
                if review.done():
                    break
        finally:
            review.cancel()  # drops one that still waits for its turn
        with _naming_the_cause():
            return review.result()

    def rules_for_paths(self, paths: Paths, base: Base = "") -> AgentRules:
        """List the team's coding rules and review instructions for some files. Use it before you
        write or edit them, with all the files in one call. It is quick, and calls no model.

        They are read from the base, so a rule that is not merged yet is not listed.
        """
        with _naming_the_cause():
            return rules_for(self._checkout, paths, base)

    def send_correction(
        self,
        original: Annotated[Code, Field(description="The code as it was.")],
        corrected: Annotated[Code, Field(description="The same lines as they should be.")],
        paths: Paths,
        why: Annotated[
            str, Field(max_length=MAX_WHY, description="The reason or convention behind it.")
        ],
        finding_ids: Annotated[
            Sequence[UUID], Field(max_length=MAX_FINDINGS, description="Findings that it answers.")
        ] = (),
        pr_number: Annotated[int | None, Field(ge=1, lt=2**31)] = None,
    ) -> SentCorrection:
        """Tell the team's Agnus service how some code should have been written, so that it can
        propose a rule to a curator. Use it when the user corrects your code or a review's
        suggestion, and the lesson holds beyond this one place. Give the lines that changed, with a
        few around them, and the files that they are from.

        It edits no file. It needs a service (AGNUS_URL), and refuses paths that are ignored.
        """
        correction = LocalCorrection(original=original, corrected=corrected, paths=paths)
        with _naming_the_cause():
            return correct(self._checkout, correction, why, pr_number, finding_ids)


def serve(checkout: Checkout) -> None:
    """Until the client closes standard input."""
    tools = Tools(checkout)
    server = MCPServer(
        "agnus",
        version=version("agnus"),
        instructions=files(__package__).joinpath("instructions.md").read_text(),
        lifespan=tools.lifespan,
        log_level=None,  # at the SDK's own level, every HTTP request would be logged
    )
    # A service stores each review that it makes.
    reviewing = ToolAnnotations(read_only_hint=not setting("AGNUS_URL"), destructive_hint=False)
    reading = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    sending = ToolAnnotations(read_only_hint=False, destructive_hint=False, idempotent_hint=True)
    for tool, title, hints in (
        (tools.review_working_tree, "Review the working tree", reviewing),
        (tools.rules_for_paths, "List the rules for files", reading),
        (tools.send_correction, "Send a correction", sending),
    ):
        server.add_tool(tool, title=title, description=inspect.getdoc(tool), annotations=hints)
    server.run("stdio")
