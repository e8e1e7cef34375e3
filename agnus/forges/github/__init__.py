"""github.com and GitHub Enterprise Server."""

from agnus.config.forge_limits import Rates, Window
from agnus.forges.protocol import OAuth, Traits

TRAITS = Traits(
    oauth=OAuth(
        authorize_path="/login/oauth/authorize",
        token_path="/login/oauth/access_token",
        scopes=("read:org", "repo"),
    ),
    hosts=("github.com", "*.ghe.com"),
    # GitHub also allows 100 calls at once, and 900 points a minute, at 1 a read and 5 a write.
    # 96 in 10 s is 576 a minute, which with 80 writes among them makes 896.
    hosted_rates=Rates(
        calls=(Window(limit=5000, seconds=3600), Window(limit=96, seconds=10)),
        writes=(Window(limit=500, seconds=3600), Window(limit=80, seconds=60)),
    ),
    has_apps=True,
)
