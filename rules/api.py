"""`/api/v1/rules`."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import django_filters
from django.db import transaction
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import viewsets
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound, PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from agnus.api.access import key_of
from agnus.errors import BadInput
from agnus.models import Role
from agnus.repositories.identity import meant_by
from rules.corpus import rules_of
from rules.editing import change_rule, create_rule, locked, organisation_named, restore_version
from rules.models import Rule
from rules.serializers import (
    NewRuleSerializer,
    RuleChangeSerializer,
    RuleSerializer,
    RuleVersionSerializer,
)
from rules.values import RuleContent, RuleStatus


class RuleFilter(django_filters.FilterSet):
    repository = django_filters.CharFilter(
        method="holding_for", help_text="Its own rules, and those of its organisation."
    )
    organisation = django_filters.CharFilter("organisation__name", "iexact")

    class Meta:
        model = Rule
        fields = ["status", "category"]

    def holding_for(self, rules: QuerySet[Rule], _: str, name: str) -> QuerySet[Rule]:
        found = meant_by(name, key_of(self.request).visible_repositories())
        return rules.filter(pk__in=rules_of(found)) if found else rules.none()


class Rules(viewsets.GenericViewSet[Any]):
    write_role = Role.CURATOR
    queryset = Rule.objects.none()
    serializer_class = RuleSerializer
    filterset_class = RuleFilter
    lookup_field = "id"

    def get_queryset(self) -> QuerySet[Rule]:
        rules = Rule.objects.select_related("organisation", "repository")
        return key_of(self.request).reach.narrow(rules)

    def filter_queryset(self, rules: QuerySet[Rule, Any]) -> QuerySet[Rule, Any]:
        return rules if self.detail else super().filter_queryset(rules)

    @property
    def author(self) -> str:
        return f"key {key_of(self.request).name}"

    def shown(self, rules: Sequence[Rule]) -> Sequence[Any]:
        """Each names only the overrides that this key sees."""
        overrides = defaultdict(list)
        active = self.get_queryset().filter(overrides__in=rules, status=RuleStatus.ACTIVE)
        for original, id in active.values_list("overrides", "id"):
            overrides[original].append(id)
        return list(RuleSerializer(rules, many=True, context={"overrides": overrides}).data)

    def show(self, rule: Rule, status: int = 200) -> Response:
        return Response(self.shown([rule])[0], status=status)

    def check_reach(self, *, shared: bool) -> None:
        if shared and key_of(self.request).limited:
            raise PermissionDenied(
                "This key is limited to some repositories, and cannot write organisation rules."
            )

    def rule_to_change(self) -> Rule:
        rule: Rule = self.get_object()
        self.check_reach(shared=rule.repository_id is None)
        return rule

    def list(self, request: Request) -> Response:
        """List rules, by id."""
        page = self.paginate_queryset(self.filter_queryset(self.get_queryset()))
        return self.get_paginated_response(self.shown(page or []))

    @extend_schema(request=NewRuleSerializer, responses={201: RuleSerializer})
    def create(self, request: Request) -> Response:
        """Create a rule for one repository, or for a whole organisation."""
        form = NewRuleSerializer(data=request.data, context={"request": request})
        form.is_valid(raise_exception=True)
        given = form.validated_data
        repository, owner = given.get("repository"), given.get("organisation")
        self.check_reach(shared=repository is None)
        if repository and owner and owner.lower() != repository.organisation.name.lower():
            raise BadInput(f"{repository} does not belong to {owner}.")
        overrides = self.get_queryset().filter(pk=given.get("overrides")).first()
        if given.get("overrides") and not overrides:
            raise NotFound(f"This key sees no rule {given['overrides']} to override.")
        rule = create_rule(
            RuleContent.checked(form.content_fields()),
            organisation=repository.organisation if repository else organisation_named(owner),
            repository=repository,
            author=self.author,
            cause=given.get("cause") or "Created through the API",
            overrides=overrides,
        )
        return self.show(rule, status=201)

    def retrieve(self, request: Request, id: str) -> Response:
        """One rule."""
        return self.show(self.get_object())

    @extend_schema(request=RuleChangeSerializer)
    def partial_update(self, request: Request, id: str) -> Response:
        """Change some fields, which makes a version. To retire a rule, set its status."""
        rule = self.rule_to_change()
        form = RuleChangeSerializer(data=request.data, partial=True)
        form.is_valid(raise_exception=True)
        # Locked before it is read, so that two edits of different fields both last.
        with transaction.atomic():
            rule = change_rule(
                rule,
                locked(rule).content.changed(**form.content_fields()),
                author=self.author,
                cause=form.validated_data.get("cause") or "Changed through the API",
                expected_version=form.validated_data.get("expected_version"),
            )
        return self.show(rule)

    @extend_schema(responses=RuleVersionSerializer(many=True))
    @action(detail=True, filterset_class=None)
    def versions(self, request: Request, id: str) -> Response:
        """A rule's versions, newest first."""
        page = self.paginate_queryset(self.get_object().versions.all())
        return self.get_paginated_response(RuleVersionSerializer(page, many=True).data)

    @extend_schema(request=None)
    @action(["post"], detail=True, url_path="versions/<int:number>/restore")
    def restore(self, request: Request, id: str, number: int) -> Response:
        """Make a new version with an earlier one's content. Only a retired rule changes status."""
        rule = self.rule_to_change()
        if not 1 <= number <= rule.version:
            raise NotFound(f"{rule.id} has no version {number}.")
        return self.show(restore_version(rule, number, author=self.author))
