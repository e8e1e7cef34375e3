"""The dashboard's made-up year, with all else that an installation would have stored in it."""

from django.db import connection

from agnus.models import AuditEvent, AuditName, Job, ModelCall
from feedback.models import Correction, Signal, Suppression
from reviews.models import Delivery, Loop, PullRequest
from tests.feedback.dashboard.made_up import history, insert

RULES = 200
WORDS = (
    "use the a of for in not with timeout logger decimal float exception migration import escape "
    "digest retry cache query index session token header payload schema handler worker queue lock "
    "transaction cursor encoding locale currency invoice customer order refund address validate"
)


def store(findings):
    history(findings=findings, repositories=600, days=365, rules=RULES)
    _pulls()
    _corrections(findings // 10)
    _jobs_and_deliveries()
    _model_calls()
    _signals()


def _run(sql):
    with connection.cursor() as cursor:
        cursor.execute(sql)


def _one_of(*values):
    return f"(ARRAY{list(values)})[1 + floor(random() * {len(values)})]"


def _sentence(words):
    word = f"(string_to_array('{WORDS}', ' '))[1 + floor(random() ^ 2 * {len(WORDS.split())})]"
    return f"concat_ws(' ', {', '.join([word] * words)})"


def _pulls():
    """One for each repository's hour. One in ten has a fix loop."""
    hour = "floor(extract(epoch FROM r.created_at) / 3600)"
    insert(
        PullRequest(title="Send reminders for overdue invoices"),
        f"(SELECT DISTINCT repository_id, {hour} AS hour FROM reviews_review r) hours",
        repository_id="repository_id",
        number="hour",
    )
    _run(
        "UPDATE reviews_review r SET pull_id = p.id, head_sha = md5(r.id::text) || '00000000' "
        f"FROM reviews_pullrequest p WHERE p.repository_id = r.repository_id AND p.number = {hour}"
    )
    insert(
        Loop(),
        "reviews_pullrequest WHERE random() < 0.1",
        id="gen_random_uuid()",
        repository_id="repository_id",
        pull_id="id",
        status=_one_of("passed", "passed", "passed", "escalated"),
        created_at="to_timestamp(number * 3600.0)",
    )


def _corrections(count):
    _run("DELETE FROM feedback_correction")
    insert(
        Correction(file_paths=["app.py"], analysed=True),
        f"(SELECT * FROM reviews_review ORDER BY id LIMIT {count}) r ORDER BY created_at",
        id="gen_random_uuid()",
        digest="id",
        repository_id="repository_id",
        created_at="created_at",
        original_diff="repeat(head_sha, 10)",
        corrected_diff="repeat(head_sha, 10)",
        context=_sentence(25),
        candidate_statement=_sentence(10),
        analysis_type=_one_of("new_rule", "new_rule", "improve_existing", "adjust_scope"),
        status=_one_of("approved", "approved", "approved", "pending", "pending", "dismissed"),
        matched_rule_ids=f"jsonb_build_array('rule-' || floor(random() ^ 2 * {RULES}))",
    )


def _jobs_and_deliveries():
    """Two jobs and a delivery for each review. None is purged."""
    insert(
        Job(name="review", queue="reviews"),
        "reviews_review, generate_series(1, 2) ORDER BY created_at",
        arguments="jsonb_build_object('review_id', id)",
        state="CASE WHEN status = 'failed' THEN 'failed' ELSE 'done' END",
        run_after="created_at",
        created_at="created_at",
        finished_at="finished_at",
    )
    insert(
        Delivery(event="pull_request"),
        "reviews_review",
        repository_id="repository_id",
        forge_id="id",
        received_at="created_at",
    )


def _model_calls():
    """Two for each review, each with its event in the audit log."""
    insert(
        ModelCall(endpoint="main", model="large-model", purpose="review"),
        "reviews_review, generate_series(1, 2) ORDER BY created_at",
        repository_id="repository_id",
        review_id="id",
        created_at="created_at",
    )
    _run(
        "UPDATE agnus_modelcall SET input_tokens = 6000, output_tokens = 400, cost = 0.016, "
        "completion = '{}' WHERE created_at > now() - interval '30 days'"
    )
    gateway = AuditName.objects.create(text="gateway", is_actor=True)
    insert(
        AuditEvent(kind="model_request", actor_number=gateway.pk),
        "agnus_modelcall ORDER BY created_at",
        at="created_at",
        repository_number="repository_id",
        details="jsonb_build_object('review', review_id, 'purpose', purpose, 'endpoint', endpoint, "
        "'model', model, 'region', 'eu', 'tags', '[]'::jsonb, 'policy', '[]'::jsonb, "
        "'characters', floor(random() * 40000))",
    )


def _signals():
    """One for each judgement. One rejection in twenty is held back from then on."""
    insert(
        Signal(voter="maintainer", authority=Signal.Authority.WRITER),
        "feedback_judgement ORDER BY judged_at",
        finding_id="finding_id",
        signal="CASE WHEN outcome = 'accepted' THEN 'accepted' ELSE 'rejected' END",
        source=_one_of("merge", "merge", "reaction", "link"),
        given_at="judged_at",
    )
    insert(
        Suppression(kind="signature", remark="Give this function a docstring.", scope="*.py"),
        "feedback_judgement WHERE outcome = 'rejected' AND random() < 0.05",
        repository_id="repository_id",
        signature="finding_id",
        times_applied="floor(random() * 40)",
    )
    _run(
        "INSERT INTO feedback_suppression_causes (suppression_id, judgement_id) "
        "SELECT id, signature::uuid FROM feedback_suppression"
    )
