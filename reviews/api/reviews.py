"""`/api/v1/reviews`."""

import json
from typing import Any

import django_filters
from django import forms
from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agnus.api.access import RepositoryName, key_of
from agnus.api.pages import page_of
from agnus.diffs import parse_diff
from agnus.diffs.parser import EMPTY_DIFF
from agnus.diffs.paths import MAX_PATH_LENGTH
from agnus.diffs.sizes import MAX_FILE_BYTES
from agnus.errors import TooLarge
from agnus.models import Role
from reviews.core.report import ReviewOutline, ReviewReport
from reviews.models import Review
from reviews.requests import (
    MAX_DESCRIPTION,
    MAX_TITLE,
    Submission,
    once_for_key,
    review_diff,
    review_pull,
)

MAX_PULL_NUMBER = 2**31 - 1


class VerbatimText(serializers.CharField):
    """Keeps spaces and NUL characters, which real diffs hold."""

    def __init__(self, **options: Any) -> None:
        super().__init__(trim_whitespace=False, allow_blank=True, **options)
        self.validators = []


class SubmissionSerializer(serializers.Serializer[Any]):
    diff = VerbatimText(help_text="A unified diff.")
    files = serializers.DictField(
        child=VerbatimText(),
        required=False,
        help_text="With `diff`: whole files by path, for ruff to check and the model to read. "
        "`.agnus.yml` among them tunes the review.",
    )
    title = serializers.CharField(
        required=False, allow_blank=True, max_length=MAX_TITLE, help_text="With `diff`."
    )
    description = serializers.CharField(
        required=False, allow_blank=True, max_length=MAX_DESCRIPTION, help_text="With `diff`."
    )

    def validate_files(self, files: dict[str, str]) -> dict[str, str]:
        # What no analyser would be given from git must not reach one this way.
        for path, text in files.items():
            if len(path) > MAX_PATH_LENGTH:
                raise TooLarge(f"files: A path is over {MAX_PATH_LENGTH:,} characters.")
            if len(text) > MAX_FILE_BYTES:
                raise TooLarge(f"files: {path} is over {MAX_FILE_BYTES // 2**20} MB. Leave it out.")
        return files

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        # A mistyped `dry_run` must not end in posted comments.
        if unknown := self.initial_data.keys() - self.fields.keys():
            raise serializers.ValidationError({min(unknown)[:60]: ["There is no such field."]})
        self.check(attrs)
        if "diff" in attrs and not parse_diff(attrs["diff"]).files:
            raise serializers.ValidationError({"diff": [EMPTY_DIFF]})
        return attrs

    def check(self, attrs: dict[str, Any]) -> None:
        """For rules that span fields, before the diff is read."""


class NewReviewSerializer(SubmissionSerializer):
    repository = RepositoryName()
    diff = VerbatimText(required=False, help_text="A unified diff. Give this or `pr_number`.")
    pr_number = serializers.IntegerField(required=False, min_value=1, max_value=MAX_PULL_NUMBER)
    dry_run = serializers.BooleanField(default=False, help_text="Post nothing.")

    def check(self, attrs: dict[str, Any]) -> None:
        if ("diff" in attrs) == ("pr_number" in attrs):
            raise serializers.ValidationError("Give either diff or pr_number.")

    def create(self, validated_data: dict[str, Any]) -> Review:
        repository, dry_run = validated_data["repository"], validated_data["dry_run"]
        if "pr_number" in validated_data:
            return review_pull(repository, validated_data["pr_number"], dry_run=dry_run)
        return review_diff(repository, Submission.model_validate(validated_data), dry_run=dry_run)


_IDEMPOTENCY_KEY = OpenApiParameter(
    "Idempotency-Key",
    location=OpenApiParameter.HEADER,
    description="A repeat of the request with the same key gives the same review.",
)


class WholeNumberFilter(django_filters.NumberFilter):
    # The default is a decimal, and making an integer of -1e999999 takes a minute.
    field_class = forms.IntegerField


class ReviewFilter(django_filters.FilterSet):
    repository = django_filters.CharFilter("repository__name", "iexact")
    pr_number = WholeNumberFilter("pull__number")

    class Meta:
        model = Review
        fields = ["status", "verdict"]


class ReviewsView(generics.GenericAPIView[Review]):
    queryset = Review.objects.none()

    def get_queryset(self) -> QuerySet[Review]:
        reviews = Review.objects.select_related("repository", "pull").defer("submission", "diff")
        return key_of(self.request).reach.narrow(reviews)


class Reviews(ReviewsView):
    write_role = Role.HOOK
    serializer_class = NewReviewSerializer
    filterset_class = ReviewFilter

    @extend_schema(operation_id="reviews_list", **page_of(ReviewOutline))
    def get(self, request: Request) -> Response:
        """List reviews, newest first."""
        reviews = self.filter_queryset(self.get_queryset()).defer("stored_result")
        page = self.paginate_queryset(reviews) or []
        return self.get_paginated_response([each.outline().model_dump() for each in page])

    @extend_schema(responses={202: ReviewOutline}, parameters=[_IDEMPOTENCY_KEY])
    def post(self, request: Request) -> Response:
        """Queue a review of a diff or a pull request."""
        form = self.get_serializer(data=request.data)
        form.is_valid(raise_exception=True)
        if key := request.headers.get("Idempotency-Key"):
            body = json.dumps(request.data, sort_keys=True)
            review = once_for_key(form.validated_data["repository"], key, body, form.save)
        else:
            review = form.save()
        return Response(review.outline().model_dump(), status=202)


class ReviewDetail(ReviewsView):
    lookup_field = "id"

    @extend_schema(responses=ReviewReport)
    def get(self, request: Request, id: str) -> Response:
        """One review, with its findings and its receipt."""
        return Response(self.get_object().report().model_dump(mode="json"))
