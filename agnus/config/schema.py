"""The configuration files as JSON Schema, for editors."""

import json

from pydantic.json_schema import GenerateJsonSchema

from agnus.config.sections import Section


def json_schema(file: type[Section]) -> str:
    schema = {"$schema": GenerateJsonSchema.schema_dialect, **file.model_json_schema()}
    return json.dumps(schema, indent=2) + "\n"
