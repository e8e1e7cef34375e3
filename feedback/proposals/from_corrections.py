"""Proposals from the corrections that wait."""

from collections.abc import Sequence
from itertools import islice

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from pgvector.django import MaxInnerProduct

from agnus.gateway import Embedder, EmbeddingFailed
from feedback.corrections.clusters import Case, clustered
from feedback.models import Correction, EscapedBug, Proposal, RuleVector
from feedback.proposals.drafts import FAILED, NO_ROOM, Draft, Drafter, NoDraft
from feedback.proposals.evidence import Ground, tags_of_evidence
from feedback.proposals.propose import REOPENABLE, Evidence, add_evidence, propose
from reviews.core.likeness import overlap, stems
from reviews.models import StoredFinding
from rules.models import Rule
from rules.values import data_tags_of

NEAREST = 8  # rules shown to the model
BATCH = 64

MAX_CORRECTIONS = 1000  # of one repository in one run

ESCAPED_ONCE = "Waiting for a like correction: one escaped bug makes no rule."

_FAILED_BEFORE = Q(note__startswith=FAILED)


def nearest_rules(ground: Ground, text: str, embedder: Embedder) -> list[Rule]:
    rules = ground.rules()
    if rules.count() <= NEAREST:
        return list(rules)
    try:
        _embed_rules(ground, embedder)
        (query,) = embedder.embed([text])
    except EmbeddingFailed:
        words = stems(text)
        return sorted(rules, key=lambda rule: -overlap(words, stems(_text(rule))))[:NEAREST]
    embedded = rules.filter(embedding__model=embedder.name)
    return list(embedded.order_by(MaxInnerProduct("embedding__vector", query))[:NEAREST])


def _embed_rules(ground: Ground, embedder: Embedder) -> None:
    embedder.prepare()
    current = RuleVector.objects.filter(model=embedder.name, version=F("rule__version"))
    waiting = iter(ground.rules().exclude(pk__in=current.values("pk")))
    while batch := list(islice(waiting, BATCH)):
        vectors = embedder.embed([_text(rule) for rule in batch])
        RuleVector.objects.bulk_create(
            [
                RuleVector(rule=rule, version=rule.version, model=embedder.name, vector=vector)
                for rule, vector in zip(batch, vectors, strict=True)
            ],
            update_conflicts=True,
            unique_fields=["rule"],
            update_fields=["version", "model", "vector"],
        )


def _text(rule: Rule) -> str:
    content = rule.content
    return "\n".join([content.statement, *content.bad_examples[:1], *content.good_examples[:1]])


def unanalysed() -> QuerySet[Correction]:
    return Correction.objects.filter(analysed=False, status=Correction.Status.PENDING)


def read_corrections(drafter: Drafter) -> None:
    ground = drafter.ground
    known = _first_cases(ground)
    for cluster in _clusters(ground):
        evidence = Evidence(corrections=[case.correction for case in cluster])
        if like := next((each for case, each in known if _joins(cluster, case, each)), None):
            add_evidence(like, evidence)
            continue
        rows = unanalysed().filter(pk__in=[each.pk for each in evidence.corrections])
        if _escaped_once(cluster):
            rows.update(note=ESCAPED_ONCE)
            continue
        try:
            draft = _draft_for(drafter, cluster)
        except NoDraft as why:
            # A note of failure stays, as it keeps them at the back of the queue.
            (rows.exclude(_FAILED_BEFORE) if str(why) == NO_ROOM else rows).update(note=str(why))
            continue
        if draft.type:
            known.append((cluster[0], propose(ground, draft, evidence)))
        else:
            rows.update(
                analysed=True,
                status=Correction.Status.DISMISSED,
                note=draft.why_no_change,
                matched_rule_ids=draft.matched_rule_ids,
            )


def _clusters(ground: Ground) -> list[list[Case]]:
    """Those that failed before come last, or they could use up every run's drafts."""
    waiting = unanalysed().filter(repository=ground.repository).alias(failed=_FAILED_BEFORE)
    # Escaped bugs can wait for months, and must not fill the batch.
    waiting = waiting.alias(escaped=Exists(EscapedBug.objects.filter(correction=OuterRef("pk"))))
    batch = list(waiting.order_by("failed", "escaped", "created_at")[:MAX_CORRECTIONS])
    escapes = {bug.correction_id: bug for bug in EscapedBug.objects.filter(correction__in=batch)}
    cases = [Case.of(each, escapes.get(each.pk)) for each in batch]
    return sorted(clustered(cases), key=lambda each: each[0].correction.note.startswith(FAILED))


def _escaped_once(cluster: Sequence[Case]) -> bool:
    """Whether it holds only bugs of one pull request. Tracing is a guess, and may be wrong once."""
    pulls = {case.escape and case.escape.pull_id for case in cluster}
    return len(pulls) == 1 and None not in pulls


def _first_cases(ground: Ground) -> list[tuple[Case, Proposal]]:
    """One correction of each proposal that can still take evidence."""
    proposals = ground.proposals().filter(status__in=REOPENABLE)
    corrections = Correction.objects.filter(proposal__in=proposals)
    firsts = corrections.order_by("proposal_id", "created_at").distinct("proposal_id")
    pairs = ((each, each.proposal) for each in firsts.select_related("proposal__rule"))
    return [(Case.of(each), owner) for each, owner in pairs if owner and not owner.is_stale]


def _joins(cluster: Sequence[Case], first: Case, proposal: Proposal) -> bool:
    """Whether it is evidence for a proposal: like its first correction, or shown by its pattern."""
    if first.resembles(cluster[0]):
        return True
    return proposal.rule_id is None and cluster[0].bears_out(proposal.content)


def _draft_for(drafter: Drafter, cluster: Sequence[Case]) -> Draft:
    drafter.check_ready()  # before anything is embedded
    ground = drafter.ground
    ids = [each for case in cluster for each in case.correction.evaluation_ids]
    cited = ground.rules().filter(pk__in=StoredFinding.objects.filter(pk__in=ids).values("rule_id"))
    tags = tags_of_evidence(ground.repository, corrections=[cluster[0].correction])
    tags |= data_tags_of(rule.content for rule in ground.rules().exclude(tags=[]))
    near = nearest_rules(ground, cluster[0].text, drafter.gateway.routed(tags=tags).embedder)
    return drafter.draft(list(dict.fromkeys([*cited, *near])), cases=cluster)
