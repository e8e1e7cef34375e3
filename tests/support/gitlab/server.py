"""How GitLab reads a request: below its sub-path, with either header for the token."""

import json
from contextlib import suppress
from urllib.parse import parse_qsl

from tests.support.github import server
from tests.support.github.exchange import Exchange
from tests.support.gitlab import rest


class Handler(server.Handler):
    dispatch = staticmethod(rest.dispatch)

    def parse_request(self):
        if not super().parse_request():
            return False
        root = self.server.forge.sub_path
        self.path, whole = self.path.removeprefix(root), self.path
        other_api = self.path.startswith("/api/") and not self.path.startswith("/api/v4/")
        if other_api or not whole.startswith(f"{root}/"):
            self._content()
            self.send_error(404)
            return False
        return True

    def _exchange(self, path, query, content):
        private = self.headers.get("PRIVATE-TOKEN")
        return Exchange(
            method=self.command,
            path=path.removeprefix("/api/v4"),
            query=dict(parse_qsl(query, keep_blank_values=True)),
            body=self._body(content) if content else None,
            authorization=f"Bearer {private}" if private else self.headers.get("Authorization", ""),
        )

    def _body(self, content):
        """Left as bytes if it cannot be read."""
        with suppress(ValueError):
            if self.headers.get_content_type() == "application/json":
                return json.loads(content)
            return dict(parse_qsl(content.decode(), keep_blank_values=True))
        return content
