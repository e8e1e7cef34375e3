"""What is valid in the operator's file, but will not do what its author expects."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from agnus.config.orchestrator import Orchestrator

if TYPE_CHECKING:
    from agnus.config.operator import OperatorConfig


def cautions(config: "OperatorConfig") -> Iterator[str]:
    yield from _without_effect(config.orchestrator)
    defined = {analyser.name for analyser in config.analysers}
    for name in config.orchestrator.grounding.static_analyzers:
        if name not in defined:
            yield (
                f"orchestrator.grounding.static_analyzers: {name!r} is not defined, so it does not "
                f"run. Add an item to `analysers` with `name: {name}` and its command."
            )
    yield from _closed_routes(config)
    yield from _idle_endpoints(config)


def _without_effect(block: Orchestrator) -> Iterator[str]:
    routing, feedback = block.routing, block.feedback
    named = {
        "routing.classifier.model": (
            routing.classifier.model,
            "The classifier is built in, and calls no model. Tune it under `routing`.",
        ),
        "routing.evaluation.dataset": (
            routing.evaluation.dataset,
            "Agnus keeps no named data sets. It learns from each repository's own feedback.",
        ),
        "routing.evaluation.update_cycle": (
            routing.evaluation.update_cycle,
            "Recalibration runs weekly. Start it now with `agnus run recalibrate`.",
        ),
        "routing.evaluation.metric": (
            routing.evaluation.metric,
            "Metrics cannot be defined. Set the targets under `calibration`.",
        ),
        "feedback.pipeline": (feedback.pipeline, "Feedback is always stored in Agnus's database."),
        "feedback.threshold_adjustment": (
            feedback.threshold_adjustment,
            "Thresholds are recalibrated weekly. Tune that under `calibration`.",
        ),
    }
    for key, (value, advice) in named.items():
        if value is not None:
            yield f"orchestrator.{key}: {value!r} has no effect. {advice}"
    if feedback.logging.level.lower() != "info":
        yield "orchestrator.feedback.logging.level has no effect. Agnus logs at `info`."
    if not feedback.logging.compliance_audit:
        yield "orchestrator.feedback.logging.compliance_audit: the audit log is always kept."
    if not block.arbitration.deduplication.enabled:
        yield "orchestrator.arbitration.deduplication.enabled: duplicates are always merged."


def _closed_routes(config: "OperatorConfig") -> Iterator[str]:
    gdpr, endpoints = config.compliance.gdpr, config.endpoints
    if gdpr.transfer_restriction and not gdpr.allowed_regions:
        yield (
            "gdpr.transfer_restriction is on and no region is allowed, so changes tagged pii reach "
            "no model. List regions in `compliance.gdpr.allowed_regions`, and give each endpoint "
            "its `region`."
        )
    elif (
        gdpr.transfer_restriction
        and endpoints
        and not any(each.region in gdpr.allowed_regions for each in endpoints)
    ):
        yield (
            "No endpoint is in gdpr.allowed_regions, so changes tagged pii reach no model. Give "
            "each endpoint its `region`."
        )
    covered = any(each.baa or each.local for each in endpoints)
    if config.compliance.hipaa.baa_required and endpoints and not covered:
        yield (
            "hipaa.baa_required is on, so changes tagged phi reach no model. Set `baa: true` on an "
            "endpoint that an agreement covers, or `local: true` on one that you run."
        )


def _idle_endpoints(config: "OperatorConfig") -> Iterator[str]:
    listed = config.tiers.names
    for each in config.endpoints:
        if listed and each.name not in (*listed, config.analysis):
            yield f"The endpoint {each.name!r} is in no tier, so it is not used. Add it to `tiers`."
