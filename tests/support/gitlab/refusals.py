"""GitLab's ways to say no. A bad parameter is under `error`, and the rest under `message`."""

from tests.support.github.exchange import Refusal

_FLAGS = dict.fromkeys(("true", "1"), True) | dict.fromkeys(("false", "0"), False)


def answered(status, answer, **headers):
    refusal = Refusal(status, "", headers=headers)
    refusal.answer = answer
    return refusal


def bad_parameter(problem):
    return answered(400, {"error": problem})


def found(value, what=""):
    if not value:
        raise Refusal(404, f"404 {what} Not Found" if what else "404 Not found")
    return value


def with_id(objects, identity, what=""):
    return found(next((each for each in objects if str(each.id) == str(identity)), None), what)


def allowed(condition):
    if not condition:
        raise Refusal(403, "403 Forbidden")


class Parameters(dict):
    """The query and the body as one. Those that a route does not know are ignored."""

    prefix = "{}"

    def text(self, name, default=None, *, required=False, among=()):
        value = self.get(name)
        if required and name not in self:
            raise self._bad(name, "is missing")
        if isinstance(value, (dict, list)):
            raise self._bad(name, "is invalid")
        value = default if value is None else str(value)
        if among and value not in among:
            raise self._bad(name, "does not have a valid value")
        return value

    def flag(self, name, default=False, *, required=False):
        value = self.text(name, str(default), required=required).lower()
        if value not in _FLAGS:
            raise self._bad(name, "is invalid")
        return _FLAGS[value]

    def number(self, name, default=None):
        value = self.text(name)
        if value and not value.removeprefix("-").isdecimal():
            raise self._bad(name, "is invalid")
        return int(value) if value else default

    def several(self, name):
        """Sent as a list, or with commas between."""
        value = self.get(name) or []
        items = value if isinstance(value, list) else [value]
        return [part.strip() for item in items for part in str(item).split(",") if part.strip()]

    def nested(self, name):
        if self.get(name) is None:
            return None
        if not isinstance(self[name], dict):
            raise self._bad(name, "is invalid")
        inner = Parameters(self[name])
        inner.prefix = f"{name}[{{}}]"
        return inner

    def _bad(self, name, problem):
        return bad_parameter(f"{self.prefix.format(name)} {problem}")
