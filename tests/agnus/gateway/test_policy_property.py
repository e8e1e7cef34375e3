"""Whatever the policy, the data and the failures, data goes only where it may."""

import json
import re
from collections import Counter
from contextlib import suppress

from django.db import connection
from hypothesis import example, given, settings
from hypothesis import strategies as st

from agnus.gateway import EmbeddingFailed, ModelFailed
from agnus.limits.ledger import DatabaseLedger
from agnus.models import AuditEvent, DeadEndpoint, ModelCall
from tests.agnus.gateway.fleet import CARD, HEALTH_RECORD, NATIONAL_ID, ask
from tests.support.model import DISCONNECT, error, review

NAMES = "abcd"
TIERS = ["fast", "standard", "frontier"]
CONTENT = {"pii": NATIONAL_ID, "phi": HEALTH_RECORD}
ANY_CARD = re.compile(r"\W?".join(CARD))
BEHAVIOURS = {
    "rambles with a card": f"Try {CARD}",
    "breaks": error(500, f"No such card: {CARD}"),
    "refuses the key": error(401),
    "rejects a parameter": error(400, "Unknown parameter: store"),
    "disconnects": DISCONNECT,
    "answers": review(),
    "answers with a card": review(summary=CARD),
}

mostly = st.sampled_from([True, True, False])
DECLARATIONS = [
    {"region": region, "baa": baa, "local": local}
    for baa, local in [(True, False), (False, True), (False, False)]
    for region in ("eu", "us", None)
]
# Endpoints that differ, so that policy often bars some and allows others.
declarations = st.permutations(DECLARATIONS).map(lambda each: dict(zip(NAMES, each, strict=False)))
regions = st.sampled_from([["eu", "us"], ["eu"], ["us"], []])
policies = st.fixed_dictionaries(
    {
        "gdpr": st.fixed_dictionaries({"transfer_restriction": mostly, "allowed_regions": regions}),
        "hipaa": st.fixed_dictionaries({"baa_required": mostly}),
    }
)
members = st.builds(
    lambda names, size: names[:size], st.permutations(NAMES), st.sampled_from([3, 4, 2, 1, 0])
)

STRICT = {
    "gdpr": {"transfer_restriction": True, "allowed_regions": ["eu"]},
    "hipaa": {"baa_required": True},
}
COVERED = {"region": "eu", "baa": True, "local": False}
ALL_BREAK = {
    "policy": STRICT,
    "embeddings": COVERED,
    "behaviours": dict.fromkeys(NAMES, "breaks"),
    "tiers": {"fast": ["a", "b"], "standard": [], "frontier": ["c", "d"]},
    "tier": "fast",
    "tagged": {"pii"},
    "content": {"phi"},
    "gap": " ",
}
ABROAD, UNCOVERED = COVERED | {"region": "us"}, COVERED | {"baa": False}


def for_each(keys, strategy):
    return st.fixed_dictionaries(dict.fromkeys(keys, strategy))


def forbidden(declared, policy, tags):
    gdpr, hipaa = policy["gdpr"], policy["hipaa"]
    abroad = gdpr["transfer_restriction"] and declared["region"] not in gdpr["allowed_regions"]
    uncovered = hipaa["baa_required"] and not (declared["baa"] or declared["local"])
    return ("pii" in tags and abroad) or ("phi" in tags and uncovered)


def everything_stored():
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT stored::text FROM "{table}" stored')
            yield from (row for (row,) in cursor.fetchall())


def test_no_forbidden_endpoint_gets_a_byte_and_no_card_leaves_or_is_stored(fleet, repository):
    seen = Counter()

    @settings(derandomize=True, deadline=None, database=None, max_examples=50)
    @given(
        policy=policies,
        declared=declarations,
        embeddings=st.sampled_from(DECLARATIONS),
        behaviours=for_each(NAMES, st.sampled_from(list(BEHAVIOURS))),
        tiers=for_each(TIERS, members),
        tier=st.sampled_from(TIERS),
        tagged=st.sets(st.sampled_from(["pii", "phi", "pci"])),
        content=st.sampled_from([{"pii"}, {"phi"}, {"pii", "phi"}, set()]),
        gap=st.sampled_from(["", " ", "-"]),
    )
    @example(declared={"a": COVERED, "b": ABROAD, "c": UNCOVERED, "d": COVERED}, **ALL_BREAK)
    @example(declared=dict.fromkeys(NAMES, ABROAD), **ALL_BREAK)
    def holds(policy, declared, embeddings, behaviours, tiers, tier, tagged, content, gap):
        fleet.reset()
        DeadEndpoint.objects.all().delete()
        for name, behaviour in behaviours.items():
            fleet.fail(name, BEHAVIOURS[behaviour])
        gateway = fleet.gateway(
            ledger=DatabaseLedger(repository),
            declared=declared,
            compliance=policy,
            tiers=tiers,
            routing={"fallback": {"max_retries": 1}},
            embeddings={"base_url": fleet["a"].url, "model": "vectors", **embeddings},
        ).routed(tier=tier, tags=tagged, key=gap)
        card = gap.join(re.findall("....", CARD))
        text = "\n".join([f"charge('{card}')", *(CONTENT[tag] for tag in sorted(content))])

        try:
            said = ask(gateway, text).value
        except ModelFailed as failure:
            said = str(failure)
        with suppress(EmbeddingFailed):
            gateway.embedder.embed([text])

        tags, embedded = tagged | content, fleet["a"].embedding_requests
        barred = {name for name in NAMES if forbidden(declared[name], policy, tags)}
        listed = set().union(*tiers.values()) or set(NAMES)
        assert not barred & set(fleet.requests)
        assert bool(fleet.requests) == bool(listed - barred)
        assert bool(embedded) != forbidden(embeddings, policy, tags)
        sent = [fleet[name].requests for name in NAMES]
        assert not ANY_CARD.search(json.dumps([sent, embedded, said]))
        seen.update(
            refused=not fleet.requests,
            fell_back_past_a_barred_one=len(fleet.requests) > 1 and bool(barred & listed),
            requests=sum(fleet.requests.values()),
            embeddings=len(embedded),
        )

    holds()

    assert min(seen.values()) > 0
    assert ModelCall.objects.filter(prompt__contains="[card:").count() == seen["requests"]
    assert AuditEvent.objects.filter(kind="model_request").count() == seen["requests"]
    assert AuditEvent.objects.filter(kind="embedding_request").count() == seen["embeddings"]
    assert not ANY_CARD.search("\n".join(everything_stored()))
