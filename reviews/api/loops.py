"""`/api/v1/loops`."""

from dataclasses import replace
from datetime import datetime
from typing import Any
from uuid import UUID

import django_filters
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agnus.api.access import RepositoryName, key_of
from agnus.api.pages import page_of
from agnus.config.sections import MAX_ROUNDS
from agnus.models import Role
from reviews.api.reviews import SubmissionSerializer, VerbatimText, WholeNumberFilter
from reviews.fix_loop.report import Instruction, LoopReport, as_text, instructions_for, report_of
from reviews.fix_loop.rounds import start_loop, submit_round
from reviews.models import Loop
from reviews.models.loop import LoopStatus
from reviews.requests import Submission


class LoopOutline(BaseModel):
    id: UUID
    repository: str
    pr_number: int | None
    status: LoopStatus
    round: int  # the latest that was sent; the first diff is round 1
    created_at: datetime


class StoredLoopReport(LoopReport, LoopOutline):
    review_ids: list[UUID]  # by round
    instructions: list[Instruction]  # empty unless the status is `waiting`
    instructions_text: str


def outline(loop: Loop) -> LoopOutline:
    return LoopOutline(
        id=loop.id,
        repository=loop.repository.name,
        pr_number=loop.pull.number if loop.pull else None,
        status=LoopStatus(loop.status),
        round=loop.round,
        created_at=loop.created_at,
    )


def report(loop: Loop) -> StoredLoopReport:
    state = loop.state
    state = replace(state, max_rounds=loop.max_rounds or state.max_rounds)
    instructions = instructions_for(state) if loop.status == LoopStatus.WAITING else []
    return StoredLoopReport(
        **dict(outline(loop)),
        **dict(report_of(state)),
        review_ids=[each.review_id for each in loop.rounds.all()],
        instructions=instructions,
        instructions_text=as_text(instructions) if instructions else "",
    )


class NewLoopSerializer(SubmissionSerializer):
    repository = RepositoryName()
    max_rounds = serializers.IntegerField(
        required=False,
        allow_null=True,
        min_value=1,
        max_value=MAX_ROUNDS,
        help_text="How many fixes may follow. By default, the setting `loop.max_rounds`.",
    )


class NewRoundSerializer(SubmissionSerializer):
    diff = VerbatimText(help_text="The whole change after the fix, against the same base.")
    round = serializers.IntegerField(
        required=False,
        allow_null=True,
        min_value=1,
        max_value=1000,
        help_text="The loop's `round` plus one. It makes any retry safe.",
    )


class LoopFilter(django_filters.FilterSet):
    repository = django_filters.CharFilter("repository__name", "iexact")
    pr_number = WholeNumberFilter("pull__number")

    class Meta:
        model = Loop
        fields = ["status"]


class LoopsView(generics.GenericAPIView[Loop]):
    write_role = Role.HOOK
    queryset = Loop.objects.none()
    lookup_field = "id"

    def get_queryset(self) -> QuerySet[Loop]:
        loops = Loop.objects.select_related("repository", "pull").defer("stored_state_before")
        return key_of(self.request).reach.narrow(loops)

    def given(self) -> dict[str, Any]:
        form = self.get_serializer(data=self.request.data)
        form.is_valid(raise_exception=True)
        return dict(form.validated_data)


class Loops(LoopsView):
    serializer_class = NewLoopSerializer
    filterset_class = LoopFilter

    @extend_schema(operation_id="loops_list", **page_of(LoopOutline))
    def get(self, request: Request) -> Response:
        """List fix loops, newest first."""
        loops = self.filter_queryset(self.get_queryset()).defer("stored_state")
        page = self.paginate_queryset(loops) or []
        return self.get_paginated_response([outline(each).model_dump() for each in page])

    @extend_schema(responses={202: LoopOutline})
    def post(self, request: Request) -> Response:
        """Start a fix loop, by queueing the review of its first diff."""
        given = self.given()
        submission = Submission.model_validate(given)
        loop = start_loop(given["repository"], submission, given.get("max_rounds"))
        return Response(outline(loop).model_dump(), status=202)


class LoopDetail(LoopsView):
    @extend_schema(responses=StoredLoopReport)
    def get(self, request: Request, id: str) -> Response:
        """One loop, with the instructions for its next fix."""
        return Response(report(self.get_object()).model_dump(mode="json"))


class LoopRounds(LoopsView):
    serializer_class = NewRoundSerializer

    @extend_schema(responses={202: LoopOutline})
    def post(self, request: Request, id: str) -> Response:
        """Send the change after a fix. The same round sent twice counts once."""
        loop, given = self.get_object(), self.given()
        loop = submit_round(loop, Submission.model_validate(given), given.get("round"))
        return Response(outline(loop).model_dump(), status=202)
