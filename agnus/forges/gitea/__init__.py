"""Gitea and Forgejo."""

from agnus.forges.protocol import OAuth, Traits

TRAITS = Traits(
    oauth=OAuth(
        authorize_path="/login/oauth/authorize",
        token_path="/login/oauth/access_token",
        scopes=("read:user", "read:organization", "read:repository"),
    ),
)
