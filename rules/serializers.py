"""Rules as the API shows and takes them. `RuleContent` has the last word on what is valid."""

from enum import StrEnum
from typing import Any

from rest_framework import serializers

from agnus.api.access import RepositoryName
from agnus.vocabulary import Category, Severity, choices
from rules import values
from rules.models import MAX_CAUSE, Rule


def _text(limit: int, **options: Any) -> serializers.CharField:
    return serializers.CharField(
        max_length=limit, required=False, allow_blank=True, trim_whitespace=False, **options
    )


def _texts(count: int, limit: int, **options: Any) -> serializers.ListField:
    return serializers.ListField(child=_text(limit), max_length=count, required=False, **options)


class Word(serializers.ChoiceField):
    """A choice, in any letter case."""

    def __init__(self, kind: type[StrEnum]) -> None:
        super().__init__(choices(kind), required=False)

    def to_internal_value(self, data: Any) -> Any:
        return super().to_internal_value(data.lower() if isinstance(data, str) else data)


class RuleContentSerializer(serializers.Serializer[Any]):
    statement = serializers.CharField(max_length=values.MAX_STATEMENT)
    rationale = _text(values.MAX_RATIONALE)
    category = Word(Category)
    severity = Word(Severity)
    status = Word(values.RuleStatus)
    scope = _texts(values.MAX_SCOPE, 300, help_text="Gitignore-style patterns; `!` excludes.")
    tags = _texts(values.MAX_TAGS, values.MAX_TAG)
    language = _text(20, help_text="The pattern's, such as `python`.")
    pattern = _text(values.MAX_PATTERN, help_text="An ast-grep pattern, or a rule in YAML.")
    bad_examples = _texts(values.MAX_EXAMPLES, values.MAX_EXAMPLE)
    good_examples = _texts(values.MAX_EXAMPLES, values.MAX_EXAMPLE)


class RuleSerializer(RuleContentSerializer):
    id = serializers.CharField(help_text="The `rule_id` that findings cite.")
    key = serializers.CharField(help_text="Its id in a vault.")
    organisation = serializers.CharField(source="organisation.name")
    repository = serializers.CharField(source="repository.name", allow_null=True)
    overrides = serializers.CharField(source="overrides_id", allow_null=True)
    overridden_by = serializers.SerializerMethodField(
        help_text="Its active overrides, which stay in force if it is retired."
    )
    source_path = serializers.CharField(allow_blank=True, help_text="Set if it lives in a file.")
    version = serializers.IntegerField()
    created_at = serializers.DateTimeField()
    updated_at = serializers.DateTimeField()

    def get_overridden_by(self, rule: Rule) -> list[str]:
        return sorted(self.context["overrides"].get(rule.pk, ()))


class RuleVersionSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField()
    content = RuleContentSerializer(source="stored_content")
    author = serializers.CharField()
    cause = serializers.CharField()
    created_at = serializers.DateTimeField()


class WrittenRuleSerializer(RuleContentSerializer):
    cause = _text(MAX_CAUSE, help_text="Why; kept with the version.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        # A rule that was read can be sent back whole, but a mistyped field must not be dropped.
        if unknown := sorted(set(self.initial_data) - {*self.fields, *RuleSerializer().fields}):
            raise serializers.ValidationError({unknown[0][:60]: "A rule has no such field."})
        return attrs

    def content_fields(self) -> dict[str, Any]:
        given = self.validated_data
        return {name: given[name] for name in values.RuleContent.model_fields if name in given}


class NewRuleSerializer(WrittenRuleSerializer):
    repository = RepositoryName(required=False, allow_null=True, help_text="`owner/name`.")
    organisation = serializers.CharField(
        required=False, allow_null=True, help_text="By default, the only one there is."
    )
    overrides = serializers.CharField(
        required=False, allow_null=True, help_text="The id of an organisation's rule."
    )


class RuleChangeSerializer(WrittenRuleSerializer):
    expected_version = serializers.IntegerField(
        required=False, min_value=1, help_text="Answer 409 unless the rule is at this version."
    )
