"""The linters that few changes need, which are fetched at the first change that does."""

from agnus.environment import tools_folder
from agnus.errors import BadInput
from agnus.programs import Patience, Programs
from reviews.analysers.process import stop_if_abandoned
from reviews.analysers.violations import AnalyserFailed

# Pinned, since their messages are parsed. Each has a folder for each version, so that two
# releases of Agnus can share the tools' folder.
TOOLS = {
    tool: Programs(name=f"{tool}-{version}", specs=(f"{tool} {version}.*",))
    for tool, version in {"deno": "2.8", "shellcheck": "0.11", "actionlint": "1.7.12"}.items()
}


def executable(tool: str) -> str:
    """Call it before making the `Tool`, whose time would otherwise include the download."""
    patience = Patience(first_byte=45, whole=300, pause=600, check=lambda: stop_if_abandoned(tool))
    try:
        return str(TOOLS[tool].install(tools_folder(), patience) / tool)
    except BadInput as error:
        # The advice comes first, because a status or a summary may cut the text short.
        raise AnalyserFailed(f"{tool} is missing; run `agnus fetch-tools`. {error}") from error
