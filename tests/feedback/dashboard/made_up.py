"""A made-up history of any size, for tests, screenshots and the benchmark."""

from datetime import timedelta
from uuid import UUID

from django.db import connection
from django.db.models import F
from django.utils import timezone

from agnus.jobs import Queue
from agnus.models import Job
from agnus.repositories.connect import create_repository
from feedback.models import Calibration, Correction, EscapedBug, Judgement, Proposal, Variant
from feedback.scoring.thresholds import choose_threshold
from feedback.scoring.values import Label, Outcome, Scored
from reviews.models import PullRequest, Review, StoredFinding
from rules.models import Rule
from tests.support.learning import stored_finding

NAMES = ["billing", "storefront", "ledger", "mobile-api", "search"]
STATEMENTS = [
    "Give every outgoing HTTP call a timeout.",
    "Use the logger, not print.",
    "Keep money in Decimal, never in float.",
    "Give each public function a docstring.",
    "Catch exceptions by their own type.",
    "Make each migration reversible.",
    "Do not import from the legacy package.",
    "Escape values in XML exports.",
    "Pin each base image by its digest.",
]


def insert(template, source, /, **columns):
    """A row for each of `source`, like the template but for the columns given in SQL."""
    meta = template._meta
    rest = [f for f in meta.concrete_fields if not (f.primary_key or f.generated)]
    rest = [f for f in rest if f.column not in columns and not f.has_db_default()]
    same = [f.get_db_prep_save(f.pre_save(template, True), connection) for f in rest]
    names = ", ".join(f'"{name}"' for name in [*columns, *(f.column for f in rest)])
    values = ", ".join([*columns.values(), *["%s"] * len(rest)])
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO {meta.db_table} ({names}) SELECT {values} FROM {source}", same)


def history(*, findings, repositories=2, days=120, rules=None):
    """Four findings a review. Three in ten cite a rule, and about half get a judgement."""
    names = [*NAMES, *(f"service-{n}" for n in range(repositories))][:repositories]
    owners = [create_repository(f"shop/{name}")[0] for name in names]
    rules = _rules(owners[0], rules or len(STATEMENTS))
    with connection.cursor() as cursor:
        cursor.execute("SELECT setseed(0.5)")
    ids = f"ARRAY{[each.pk for each in owners]}"
    _reviews(findings // 4, f"({ids})[1 + floor(random() ^ 1.6 * {len(owners)})]", days)
    _findings(owners[0], rules)
    _judgements(days)
    _bugs(ids, len(owners), count=max(12, findings // 100), days=days)
    _corpus(owners, count=max(12, findings // 200), days=days)
    _calibrations(owners[0])
    for state in ("queued", "queued", "running", "failed", "done"):
        due = timezone.now() - timedelta(seconds=14)
        Job.objects.create(name="review", queue=Queue.REVIEWS, state=state, run_after=due)
    return owners


def _rules(repository, count):
    Rule.objects.bulk_create(
        Rule(id=f"rule-{n}", key=n, organisation=repository.organisation, statement=statement)
        for n, statement in enumerate((STATEMENTS * count)[:count])
    )
    long_ago = timezone.now() - timedelta(days=200)
    Rule.objects.update(created_at=long_ago, updated_at=long_ago)
    return count


def _reviews(count, repository, days):
    weekend = "extract(isodow FROM at) > 5 AND luck < 0.8"
    times = f"""(SELECT luck, at - ({weekend})::int * (2 + floor(luck * 5)) * interval '1 day' AS at
        FROM (SELECT random() AS luck, now() - n * interval '{days} days' / {count} AS at
            FROM generate_series({count}, 1, -1) n) spread) times"""
    insert(
        Review(),
        times,
        id="gen_random_uuid()",
        repository_id=repository,
        created_at="at",
        finished_at="at + (9 + 22 * (-ln(random())) ^ 1.5) * interval '1 second'",
        dry_run="random() < 0.03",
        status="CASE WHEN luck < 0.01 THEN 'failed' WHEN luck > 0.95 THEN 'superseded' "
        "ELSE 'done' END",
        verdict="CASE WHEN luck < 0.03 THEN 'incomplete' WHEN luck > 0.95 THEN '' ELSE 'pass' END",
        stored_result="jsonb_build_object('receipt', jsonb_build_object('cost', "
        "round(random()::numeric / 15, 4)))",
    )


def _findings(repository, rules):
    template = stored_finding(repository)
    Review.objects.filter(pk=template.review_id).delete()
    # The last two rules stay silent, and the one before them was last broken 100 days ago.
    cited = f"{rules - 3} + (created_at < now() - interval '100 days')::int"
    insert(
        template,
        "(SELECT r.id, repository_id, created_at, dry_run, status, random() < 0.3 AS cites "
        "FROM reviews_review r, generate_series(1, 4)) found",
        id="gen_random_uuid()",
        review_id="id",
        repository_id="repository_id",
        created_at="created_at",
        shown="NOT dry_run AND status = 'done' AND random() < 0.75",
        curated="cites",
        rule_id=f"CASE WHEN cites THEN 'rule-' || floor(random() * ({cited})) END",
    )


def _judgements(days):
    age = f"extract(epoch FROM now() - created_at) / {days * 86_400}"
    rejected = f"CASE WHEN rule_id = 'rule-3' THEN 0.6 ELSE 0.03 + 0.25 * {age} END"
    insert(
        Judgement(),
        f"(SELECT *, created_at + random() * interval '20 hours' AS at "
        f"FROM {StoredFinding._meta.db_table} WHERE shown AND random() < 0.7) f WHERE at < now()",
        finding_id="id",
        repository_id="repository_id",
        rule_id="coalesce(rule_id, '')",
        judged_at="at",
        confidence="CASE WHEN rule_id IS NULL THEN round(0.5 + random()::numeric / 2, 2) END",
        outcome=f"CASE WHEN random() < {rejected} THEN 'rejected' "
        "WHEN random() < 0.3 THEN 'ignored' ELSE 'accepted' END",
    )


def _bugs(ids, repositories, count, days):
    fixed = StoredFinding.objects.filter(judgement__outcome="accepted", pk__lt=UUID(int=2**126))
    fixed.update(caught_at=F("created_at"))
    pulls, first = PullRequest._meta.db_table, 10**6  # the benchmarks add lower numbers
    insert(
        PullRequest(title="Fix the total", open=False),
        f"generate_series(1, {count + repositories}) n",
        repository_id=f"({ids})[1 + mod(n, {repositories})]",
        number=f"{first} + n - 1",
    )
    insert(
        EscapedBug(file="app.py", line=2),
        f"{pulls} pull JOIN {pulls} fix ON fix.number = pull.number + {repositories}",
        repository_id="pull.repository_id",
        pull_id="pull.id",
        fix_id="fix.id",
        kind="(ARRAY['missed', 'missed', 'held_back', 'overruled'])[1 + floor(random() * 4)]",
        created_at=f"now() - (pull.number - {first}) * interval '{days} days' / {count}",
    )


def _corpus(owners, count, days):
    def one_of(*values):
        return f"(ARRAY{list(values)})[1 + floor(random() * {len(values)})]"

    both = {
        "id": "gen_random_uuid()",
        "repository_id": one_of(*(each.pk for each in owners)),
        "created_at": f"now() - random() * interval '{days} days'",
    }
    kind = one_of("new_rule", "new_rule", "improve_existing", "improve_existing", "adjust_scope")
    insert(
        Correction(file_paths=["app.py"]),
        f"generate_series(1, {count}) n",
        **both,
        digest="n",
        analysis_type=kind,
        status=one_of("approved", "approved", "approved", "pending", "pending", "dismissed"),
        matched_rule_ids="jsonb_build_array('rule-' || floor(random() ^ 2 * 5))",
    )
    insert(
        Proposal(organisation=owners[0].organisation, stored_content={"statement": STATEMENTS[0]}),
        f"generate_series(1, {max(8, count // 4)})",
        **both,
        type=kind,
        status=one_of("approved", "approved", "approved", "pending", "dismissed"),
        decided_at=both["created_at"],
    )


def _calibrations(repository):
    def scored(n):
        score, luck = (n * 0.618034 % 1) ** 0.45, n * 0.414214 % 1
        miss = Outcome.REJECTED if luck > 0.75 + score / 4.2 else Outcome.IGNORED
        outcome = Outcome.ACCEPTED if luck < score**2.4 else miss
        label = Label(repository="", pr_number=n, description="", id=str(n), outcome=outcome)
        return Scored(label=label, score=score)

    choice = choose_threshold([scored(n) for n in range(600)], max_false_positives=0.08)
    measured = choice.model_dump(mode="json")
    for version, offset in enumerate([0.14, 0.09, 0.05, 0.06, 0.02, -0.02, 0], start=1):
        row = Calibration.objects.create(
            organisation=repository.organisation,
            repository=repository,
            version=version,
            status="superseded" if offset else "in_force",
            scorer={"intercept": 0, "weights": {}},
            sample_size=2000,
            judged_on=600,
            **measured | {"threshold": choice.threshold + offset},
        )
        row.created_at -= timedelta(weeks=7 - version)
        row.save()
    for n, category in enumerate(["logic", "security", "style"]):
        for endpoint, edge, cost in (("large", 0.78, 0.052), ("small", 0.66, 0.009)):
            precision = edge - 0.04 * n * (n if endpoint == "large" else 1)
            Variant.objects.create(
                endpoint=endpoint,
                model=f"{endpoint}-model",
                category=category,
                reviews=160 - 35 * n,
                labelled=300 - 70 * n,
                accepted=round(precision * (300 - 70 * n)),
                precision=precision,
                accepted_per_review=precision * 1.8,
                cost_per_review=cost,
                weight=precision + 0.3,
                measured_at=timezone.now(),
            )
