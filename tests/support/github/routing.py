"""Finds the function for an API path, says who is calling, and pages lists."""

import re
from urllib.parse import unquote

from tests.support.github.exchange import Refusal, found


class Routes:
    def __init__(self):
        self._routes = []

    def add(self, method, template, *, status=200, needs="read"):
        """`needs` is access to the repository in the path, or `jwt` for an App's own calls."""

        def register(function):
            pattern = re.compile(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", template))
            self._routes.append((method, template, pattern, status, needs, function))
            return function

        return register

    def find(self, exchange):
        """The function, its status, what it needs, and the names in the path. Or None."""
        for method, template, pattern, status, needs, function in self._routes:
            if method == exchange.method and (match := pattern.fullmatch(exchange.path)):
                exchange.route = template
                names = {key: unquote(value) for key, value in match.groupdict().items()}
                return function, status, needs, names
        return None


_ROUTES = Routes()
route = _ROUTES.add


def dispatch(forge, exchange):
    function, status, needs, names = found(_ROUTES.find(exchange))
    if needs == "jwt":
        forge.app.check_jwt(exchange.authorization)
    elif needs != "nothing":
        exchange.user = forge.authenticate(exchange.authorization)
    subject = _repository(forge, exchange, names, needs) if "repo" in names else forge
    answer = function(subject, exchange, *names.values())
    return status, page(forge, exchange, answer) if isinstance(answer, list) else answer


def _repository(forge, exchange, names, needs):
    name = f"{names.pop('owner')}/{names.pop('repo')}"
    repository = found(forge.find(name, exchange.user))
    if name.lower() != repository.name.lower():
        path = exchange.path.replace(name, repository.name, 1)
        query = "&".join(f"{key}={value}" for key, value in exchange.query.items())
        location = {"Location": f"{forge.url}/api/v3{path}?{query}"}
        raise Refusal(301 if exchange.method == "GET" else 307, "Moved", headers=location)
    repository.require(exchange.user, needs)
    return repository


def page(forge, exchange, items):
    size = min(int(exchange.query.get("per_page", 30)), forge.largest_page)
    number = int(exchange.query.get("page", 1))
    if number * size < len(items):
        following = f"{forge.url}/api/v3{exchange.path}?per_page={size}&page={number + 1}"
        exchange.headers["Link"] = f'<{following}>; rel="next"'
    return items[(number - 1) * size : number * size]
