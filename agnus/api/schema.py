"""What the OpenAPI description cannot work out by itself: the key, and the errors."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema

_ERRORS = {
    "400": "Bad input; `detail` names the cause.",
    "401": "The key is missing, unknown or revoked.",
    "403": "The key's role does not allow this.",
    "404": "It does not exist, or the key is limited to other repositories.",
    "429": "The key has made too many requests this minute.",
}
_WRITE_ERRORS = {"409": "What is stored rules this out.", "413": "Past a size limit."}
_ERROR_BODY = {
    "type": "object",
    "required": ["detail"],
    "properties": {"detail": {"type": "string"}},
}
_RETRY_AFTER = {"Retry-After": {"description": "Seconds to wait.", "schema": {"type": "integer"}}}


class BearerKeyScheme(OpenApiAuthenticationExtension):
    target_class = "agnus.api.access.BearerKey"
    name = "key"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class Schema(AutoSchema):
    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        operation = super().get_operation(*args, **kwargs)
        if operation:
            errors = _ERRORS if self.method == "GET" else _ERRORS | _WRITE_ERRORS
            for status, meaning in errors.items():
                content = {"application/json": {"schema": _ERROR_BODY}}
                operation["responses"][status] = {"description": meaning, "content": content}
            operation["responses"]["429"]["headers"] = _RETRY_AFTER
        return operation
