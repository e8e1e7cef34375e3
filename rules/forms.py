"""A rule's content, as a form."""

import re
from typing import Any

from django import forms
from django.db import transaction
from django.utils import timezone
from pydantic import ValidationError
from unfold import widgets

from agnus.access.sight import Sight
from agnus.config.yaml import explain
from agnus.errors import BadInput
from rules.editing import change_rule, check_owner, check_pattern, locked, organisation_named
from rules.models import MAX_CAUSE, Rule
from rules.patterns.languages import LANGUAGES
from rules.values import RuleContent, RuleStatus

_DIVIDER = "=-=-="
_CONTENT = list(RuleContent.model_fields)
_CHANGED = (
    "This has changed since you opened it ({}). The form now holds those changes and yours. "
    "Check it, and send it again."
)


def _area(rows: int, **attributes: str) -> forms.Widget:
    area: forms.Widget = widgets.UnfoldAdminTextareaWidget(attrs={"rows": rows, **attributes})
    return area


def _code_area() -> forms.Widget:
    return _area(4, style="font-family: monospace", spellcheck="false")


class Lines(forms.Field):
    """A list, one item a line."""

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list | tuple) else value

    def to_python(self, value: Any) -> list[str]:
        return [line.strip() for line in (value or "").splitlines() if line.strip()]


class Snippets(forms.Field):
    """A list of pieces of code."""

    def __init__(self) -> None:
        hint = f"Put a line of {_DIVIDER} between examples."
        super().__init__(required=False, widget=_code_area(), help_text=hint)

    def prepare_value(self, value: Any) -> Any:
        return f"\n{_DIVIDER}\n".join(value) if isinstance(value, list | tuple) else value

    def to_python(self, value: Any) -> list[str]:
        return [part for part in re.split(rf"(?m)^{_DIVIDER}[ \r]*$", value or "") if part.strip()]


class ContentForm(forms.ModelForm):  # type: ignore[type-arg]
    """After validation, `content` holds what was typed."""

    statement = forms.CharField(widget=_area(2))
    rationale = forms.CharField(required=False, strip=False, widget=_area(3))
    scope = Lines(
        required=False,
        widget=_area(3),
        help_text="One gitignore-style pattern a line; ! excludes. Empty means every file.",
    )
    tags = Lines(required=False, widget=_area(2), help_text="One a line.")
    language = forms.ChoiceField(
        required=False,
        choices=[("", "none"), *((name, name) for name in LANGUAGES)],
        widget=widgets.UnfoldAdminSelectWidget,
    )
    pattern = forms.CharField(
        required=False,
        strip=False,
        widget=_code_area(),
        help_text="An ast-grep pattern or YAML rule. With one, no model is asked.",
    )
    bad_examples = Snippets()
    good_examples = Snippets()

    def _post_clean(self) -> None:
        """Django would put what was typed on the instance, which the page shows as stored."""

    def read_content(self, before: RuleContent | None) -> None:
        typed = {name: self.cleaned_data[name] for name in _CONTENT if name in self.fields}
        try:
            self.content = RuleContent(**typed)
            check_pattern(self.content, before)
        except ValidationError as error:
            for mistake in error.errors():
                self.add_error(str(mistake["loc"][0]), explain(mistake))
        except BadInput as error:
            self.add_error("pattern", str(error).removeprefix("pattern: "))

    def catch_up(self, opened: RuleContent, now: RuleContent, /, **hidden: object) -> None:
        """Takes in what others changed since it was opened, and asks to be sent again.

        What was typed stays. There is nothing to ask if all of that is in `now` already.
        """
        was, typed, theirs = (each.model_dump(mode="json") for each in (opened, self.content, now))
        moved = [name for name in was if name in self.fields and was[name] != theirs[name]]
        taken = {name: theirs[name] for name in moved if typed[name] == was[name]}
        if typed | taken == theirs:
            self.content = now
            return
        shown = {name: self.fields[name].prepare_value(value) for name, value in taken.items()}
        self.data = {**{name: self.data[name] for name in self.data}, **shown, **hidden}
        names = ", ".join(name.replace("_", " ") for name in moved) or "nothing here differs"
        self.add_error(None, _CHANGED.format(names))
        for name in (name for name in moved if name not in taken and typed[name] != theirs[name]):
            value = self.fields[name].prepare_value(theirs[name]) or "nothing"
            self.add_error(name, f"Yours would replace: {value}")


class RuleForm(ContentForm):
    sight: Sight

    fate_of_overrides = forms.ChoiceField(
        label="Its overrides",
        required=False,
        choices=[("", "-"), ("keep", "Keep them in force"), ("retire", "Retire them too")],
        widget=widgets.UnfoldAdminSelectWidget,
        help_text="If this rule stops being active.",
    )
    cause = forms.CharField(
        required=False,
        max_length=MAX_CAUSE,
        widget=widgets.UnfoldAdminTextInputWidget,
        help_text="Why; kept with the version.",
    )
    expected_version = forms.IntegerField(required=False, label="", widget=forms.HiddenInput)
    opened_at = forms.DateTimeField(required=False, label="", widget=forms.HiddenInput)

    class Meta:
        model = Rule
        fields = ["organisation", "repository", "overrides", *_CONTENT]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["expected_version"] = self.instance.version
        self.initial["opened_at"] = timezone.now().isoformat()
        self.overrides_to_retire: list[Rule] = []
        if "organisation" in self.fields:
            self.fields["organisation"].required = False
            reads, curates = self.sight.reads, self.sight.curates
            for name, reach in {
                "organisation": reads,
                "repository": curates,
                "overrides": reads,
            }.items():
                field: Any = self.fields[name]
                field.queryset = reach.narrow(field.queryset)

    def clean(self) -> None:
        current = locked(self.instance) if self.instance.pk else None
        if not self.errors:
            self.read_content(current.content if current else None)
        if self.errors:
            return
        try:
            if current:
                self._check_change(current)
            else:
                self._settle_owner(self.cleaned_data)
        except BadInput as error:
            self.add_error(None, str(error))

    def _check_change(self, rule: Rule) -> None:
        number = self.cleaned_data["expected_version"]
        if number not in (None, rule.version):
            opened = rule.versions.filter(number=number).first() or rule
            self.catch_up(opened.content, rule.content, expected_version=rule.version)
        if self.errors:
            return
        if rule.status == RuleStatus.ACTIVE != self.content.status:
            self._settle_overrides(list(rule.active_overrides))
        # What follows a rule may refuse its change, and that belongs on the form.
        with transaction.atomic():
            change_rule(rule, self.content, author="", cause="")
            transaction.set_rollback(True)

    def _settle_overrides(self, overrides: list[Rule]) -> None:
        fate = self.cleaned_data["fate_of_overrides"]
        if overrides and not fate:
            where = ", ".join(str(each.repository) for each in overrides)
            self.add_error("fate_of_overrides", f"It is overridden in {where}. Keep or retire?")
        self.overrides_to_retire = overrides if fate == "retire" else []

    def _settle_owner(self, typed: dict[str, Any]) -> None:
        repository = typed["repository"]
        reach, organisation = self.sight.curates, typed["organisation"]
        if not (repository or reach.is_everything or (organisation and reach.holds(organisation))):
            raise BadInput("Choose a repository, or an organisation that you curate as a whole.")
        if not organisation:
            typed["organisation"] = (
                repository.organisation if repository else organisation_named("")
            )
        check_owner(typed["organisation"], repository, typed["overrides"])
