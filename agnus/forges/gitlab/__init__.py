"""GitLab, at gitlab.com or self-managed."""

from agnus.config.forge_limits import Rates, Window
from agnus.forges.protocol import OAuth, Traits

TRAITS = Traits(
    oauth=OAuth(authorize_path="/oauth/authorize", token_path="/oauth/token", scopes=("read_api",)),
    hosts=("gitlab.com",),
    # The limit of 60 is on notes, which are most of our writes.
    hosted_rates=Rates(
        calls=(Window(limit=2000, seconds=60),), writes=(Window(limit=60, seconds=60),)
    ),
    nests_groups=True,
    counts_refusals=True,
)
