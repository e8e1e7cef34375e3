"""Choosing the route for a change: its tags, its classification, and so its endpoints."""

from dataclasses import dataclass, replace

from agnus.vocabulary import Category, DataTag, Tier
from reviews.core.request import Request, Survey
from reviews.core.result import Classification
from reviews.pipeline.analyse.checks import Checks
from reviews.pipeline.classify.agenda import Agenda
from reviews.pipeline.classify.classifier import classify
from reviews.pipeline.classify.screen import Screen, tags_of_change

DEPTHS = {Tier.FAST: 3, Tier.STANDARD: 4, Tier.FRONTIER: 6}


@dataclass(frozen=True, kw_only=True)
class Route:
    request: Request  # with a gateway that knows the tier and the tags
    tags: frozenset[DataTag]
    classification: Classification
    survey: Survey
    screen: Screen

    @property
    def depth(self) -> int:
        """The most turns that the model may spend on tools."""
        if self.request.settings.depth is not None:
            return self.request.settings.depth
        kind = self.classification
        return 0 if (kind.tier, kind.category) == (Tier.FAST, Category.STYLE) else DEPTHS[kind.tier]


def route_change(request: Request, checks: Checks, agenda: Agenda) -> Route:
    tags = tags_of_change(request, checks.scan.change, agenda.files)
    # An open blocker is shown with its code, even if its file has left the diff.
    shown = [piece.path for piece in agenda.pieces]
    tags |= request.config.tags_for(request.repository, shown, request.settings)
    graph = request.graph if agenda.pieces and request.settings.context.graph else None
    survey = graph.survey(agenda.substantial) if graph else Survey()
    # The whole change and not just this push, so that a pull request keeps its model.
    classification = classify(
        agenda.substantial, tags=tags, blast_radius=survey.blast_radius, config=request.config
    )
    weights = request.routing_weights.get(classification.category)
    gateway = request.gateway.routed(
        tier=classification.tier, tags=tags, weights=weights, max_calls=request.max_model_calls
    )
    routed = replace(request, gateway=gateway, graph=graph)
    screen = Screen(request=routed, tags=tags, mask=checks.scan.mask)
    return Route(
        request=routed, tags=tags, classification=classification, survey=survey, screen=screen
    )
