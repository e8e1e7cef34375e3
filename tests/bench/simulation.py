"""A seeded team that changes its tastes: `python -m tests.bench.simulation --seed N`.

Invented findings go through the real arbitration, `record_signal` and the weekly job, on a
PostgreSQL of its own. The plain filter is applied to the same findings and the same reactions.
It tests the mechanism, and says nothing of real teams.
"""

import argparse
import random
import string
from dataclasses import dataclass

from tests.bench.database import own_database

VOTED = 0.04
FIXED = {True: 0.75, False: 0.1}  # by whether the team wants the comment
TRUE_VOTE = 0.95
FINDINGS = 5  # a pull request
REMARKS = {
    "logic": ["`{}` is read before it is set.", "The loop over `{}` skips the last item."],
    "security": ["`{}` reaches the query unescaped.", "`{}` is written to the log."],
    "performance": ["`{}` is fetched again in each pass.", "`{}` is copied for each item."],
    "testing": ["No test covers `{}`.", "The empty case of `{}` has no test."],
    "style": ["`{}` needs a clearer name.", "`{}` has no doc comment."],
    "architecture": ["`{}` belongs in its own module.", "`{}` reaches into another layer."],
}


@dataclass(frozen=True, kw_only=True)
class Remark:
    week: int
    wanted: bool
    accepted: bool  # were it posted
    newly_liked: bool
    plain: bool  # whether the plain filter posts it
    calibrated: bool
    scored: bool  # whether a calibration decided


class Team:
    """It dislikes two categories. When it changes its mind, one swaps with a liked one."""

    def __init__(self, seed, voted):
        self.random, self.voted = random.Random(seed), voted
        self.always, self.at_first, self.later = self.random.sample(sorted(REMARKS), 3)
        self.changed = False

    def name(self):
        return "".join(self.random.choices(string.ascii_lowercase, k=8))

    def finding(self, file, line):
        """One that a model might make, and whether the team wants it."""
        from agnus.vocabulary import Category, Severity
        from reviews.core.finding import Finding, Source

        category = self.random.choice(sorted(REMARKS))
        disliked = category in (self.always, self.later if self.changed else self.at_first)
        wanted = self.random.random() < (0.05 if disliked else 0.9)
        confidence = min(max(self.random.gauss(0.83 if wanted else 0.8, 0.08), 0.5), 1)
        return wanted, Finding(
            file=file,
            line=line,
            severity=Severity.WARNING,
            category=Category(category),
            description=self.random.choice(REMARKS[category]).format(self.name()),
            confidence=round(confidence, 2),
            source=Source.MODEL,
        )

    def reaction(self, wanted):
        """Whether it is a vote, and whether it accepts."""
        if self.random.random() < self.voted:
            return True, wanted == (self.random.random() < TRUE_VOTE)
        return False, self.random.random() < FIXED[wanted]


def review(repository, files, findings):
    """The stored findings, by id."""
    from agnus.config import EmbeddingSettings, OperatorConfig, ReviewSettings
    from agnus.gateway import Gateway
    from feedback.experience import TeamExperience
    from reviews.core.coverage import Coverage
    from reviews.core.listing import Listings
    from reviews.core.request import Request
    from reviews.core.result import Receipt, Result
    from reviews.jobs.record import record
    from reviews.models import Review
    from reviews.pipeline.analyse.rulebook import Rulebook
    from reviews.pipeline.arbitrate.arbitration import Arbitration
    from reviews.pipeline.arbitrate.places import Places
    from reviews.pipeline.arbitrate.quotes import Quotes
    from reviews.pipeline.arbitrate.second_look import SecondLook
    from reviews.pipeline.ask.tools import Tools
    from reviews.pipeline.classify.screen import Screen
    from reviews.pipeline.ground.excerpts import Excerpts
    from reviews.pipeline.ground.readable import ReadableCode
    from reviews.pipeline.ground.recall import Recall
    from tests.support.repository import change_between

    settings, change = ReviewSettings(), change_between({}, files)
    gateway = Gateway(OperatorConfig(embeddings=EmbeddingSettings(enabled=False)))
    experience = TeamExperience(repository, settings, gateway.embedder)
    request = Request(change=change, settings=settings, gateway=gateway, experience=experience)
    listings, screen = Listings(change), Screen(request=request, tags=frozenset(), mask=str)
    code = ReadableCode(request, change)
    places = Places(screen, listings, Quotes(change, ()), code)
    second_look = SecondLook(screen, code, Excerpts((), code, None), Tools(code, str), depth=0)
    stage = Arbitration(request, listings, Recall(request), Rulebook(()), places, second_look)
    stage.decide(findings, (), lambda _: False)
    result = Result(
        findings=tuple(stage.open),
        suppressed=tuple(stage.suppressed),
        resolved=(),
        overview="",
        receipt=Receipt(threshold=settings.precision_threshold),
        coverage=Coverage(),
    )
    stored = Review.objects.create(repository=repository, status="done")
    record(stored, result)
    return stored.findings.in_bulk()


def pull_request(team, repository, week):
    from agnus.config import ReviewSettings
    from tests.support.learning import settle, vote

    file = f"src/{team.name()}.go"
    code = "".join(f"var {team.name()} = {line}\n" for line in range(FINDINGS))
    made = [team.finding(file, line + 1) for line in range(FINDINGS)]
    stored = review(repository, {file: code}, [finding for _, finding in made])
    posted = {id: row for id, row in stored.items() if row.state == "open"}
    for wanted, finding in made:
        voted, accepted = team.reaction(wanted)
        if finding.id in posted:
            (vote if voted else settle)(posted[finding.id], "accepted" if accepted else "rejected")
        yield Remark(
            week=week,
            wanted=wanted,
            accepted=accepted,
            newly_liked=team.changed and finding.category == team.at_first,
            plain=finding.confidence >= ReviewSettings().precision_threshold,
            calibrated=finding.id in posted,
            scored=stored[finding.id].score is not None,
        )


def simulate(repository, seed, *, weeks, pulls, change_after, voted=VOTED):
    from django.db import connection

    from tests.support.calibration import recalibrate

    team, remarks = Team(seed, voted), []
    for week in range(1, weeks + 1):
        team.changed = week > change_after
        for _ in range(pulls):
            remarks += pull_request(team, repository, week)
        # Autovacuum sees nothing of an open transaction, and queries would be planned blind.
        connection.cursor().execute("ANALYZE")
        recalibrate()
    return remarks


def figures(remarks, arm):
    """The share of posted comments that were accepted, and of wanted ones that were posted."""
    accepted = [each.accepted for each in remarks if getattr(each, arm)]
    posted = [getattr(each, arm) for each in remarks if each.wanted]
    return sum(accepted) / (len(accepted) or 1), sum(posted) / (len(posted) or 1)


def report(options):
    from django.core.management import call_command
    from django.db import transaction

    from agnus.repositories.connect import create_repository

    call_command("migrate", verbosity=0)
    change, weeks = options.change_after, options.weeks
    periods = [(1, change), *((n, min(n + 3, weeks)) for n in range(1, weeks + 1, 4))]
    print("seed  weeks   accepted (plain)  wanted posted (plain)  scored  newly liked posted")
    for seed in options.seed:
        # Rolled back, so that seeds share nothing; nor is any job announced to a queue.
        with transaction.atomic():
            repository = create_repository("team/project")[0]
            remarks = simulate(
                repository,
                seed,
                weeks=weeks,
                pulls=options.pulls,
                change_after=change,
                voted=options.voted,
            )
            if options.versions:
                for each in repository.calibrations.reverse():
                    print(each, each.status, f"{each.threshold or 0:.3f}", each.reason)
            transaction.set_rollback(True)
        for first, last in periods:
            part = [each for each in remarks if first <= each.week <= last]
            ours, plain = figures(part, "calibrated"), figures(part, "plain")
            liked = [each for each in part if each.newly_liked]
            scored = sum(each.scored for each in part) / len(part)
            back = f"{figures(liked, 'calibrated')[1]:.1%}" if liked else "-"
            print(
                f"{seed:<5} {first:>2}-{last:<4} {ours[0]:.1%} ({plain[0]:.1%})     "
                f"{ours[1]:.1%} ({plain[1]:.1%})          {scored:<7.0%} {back}",
                flush=True,
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, nargs="+", default=[1])
    parser.add_argument("--weeks", type=int, default=24)
    parser.add_argument("--change-after", type=int, default=12, help="weeks")
    parser.add_argument("--pulls", type=int, default=25, help="a week")
    parser.add_argument("--voted", type=float, default=VOTED, help="the share of comments")
    parser.add_argument("--versions", action="store_true", help="print each calibration's reason")
    options = parser.parse_args()
    with own_database():
        report(options)


if __name__ == "__main__":
    main()
