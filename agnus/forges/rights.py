"""Whether a credential may post, found out without posting.

No forge lists the permissions of every kind of token. Each checks them before it reads what was
sent, so a request that could never succeed is refused either for the token or for its content.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from agnus.forges.api import Api, repository_path
from agnus.forges.protocol import ForgeRefused, NotOnForge
from agnus.forges.replies import Forbidden

NO_COMMIT = "0" * 40


@dataclass(frozen=True, kw_only=True)
class Right:
    name: str  # what it allows, and what the forge calls it
    path: str  # below the repository's
    body: Mapping[str, object]
    hidden: bool = False  # without the right, the answer may be 404

    def is_held(self, api: Api, repository: str) -> bool:
        try:
            api.call("POST", repository_path(repository) + self.path, self.body)
        except ForgeRefused as refusal:
            return not isinstance(refusal, (Forbidden, NotOnForge) if self.hidden else Forbidden)
        return True
