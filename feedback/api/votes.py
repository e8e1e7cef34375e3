from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from agnus.api.access import key_of
from agnus.models import Role
from feedback.models import Signal
from feedback.models.signal import MAX_REASON
from feedback.signals.record import record_signal
from reviews.models import StoredFinding


class SignalSerializer(serializers.ModelSerializer[Signal]):
    reason = serializers.CharField(
        required=False, allow_blank=True, allow_null=True, max_length=MAX_REASON
    )

    class Meta:
        model = Signal
        fields = ["id", "finding", "signal", "reason", "source", "voter", "given_at"]
        read_only_fields = ["finding", "source", "voter", "given_at"]


class FindingFeedback(generics.GenericAPIView[StoredFinding]):
    write_role = Role.HOOK
    lookup_field = "id"
    queryset = StoredFinding.objects.none()

    def get_queryset(self) -> QuerySet[StoredFinding]:
        return key_of(self.request).reach.narrow(StoredFinding.objects.all())

    @extend_schema(request=SignalSerializer, responses={201: SignalSerializer})
    def post(self, request: Request, id: str) -> Response:
        """Accept a finding or, with a curator's key, reject it, which lifts its block."""
        finding, key = self.get_object(), key_of(request)
        form = SignalSerializer(data=request.data)
        form.is_valid(raise_exception=True)
        trusted = key.has_role(Role.CURATOR)
        if form.validated_data["signal"] == Signal.Value.REJECTED and not trusted:
            raise PermissionDenied("A hook key cannot dismiss a finding. Use a curator key.")
        signal = record_signal(
            finding,
            form.validated_data["signal"],
            source=Signal.Source.API,
            authority=Signal.Authority.WRITER if trusted else Signal.Authority.UNVERIFIED,
            voter=key.actor,
            reason=form.validated_data.get("reason") or "",
        )
        return Response(SignalSerializer(signal).data, status=201)
