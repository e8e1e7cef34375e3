import pgtrigger
from django.contrib.postgres.fields import ArrayField
from django.db import models

from agnus.models import ModelCall
from reviews.models.review import Review

_OBSERVE_REVIEW = """
    INSERT INTO reviews_observation (metric, labels, at_most, count, total)
    SELECT 'reviews', ARRAY[NEW.status, coalesce(nullif(NEW.verdict, ''), 'none')], NULL, 1, 1
    UNION ALL
    -- Two machines' clocks may differ by more than a review takes.
    SELECT metric, ARRAY[label], greatest(seconds, 0), 1, greatest(seconds, 0) FROM (
        SELECT 'review_seconds',
            CASE WHEN NEW.pull_id IS NULL THEN 'diff' ELSE 'pull_request' END,
            extract(epoch FROM NEW.finished_at - NEW.created_at)
        UNION ALL
        SELECT 'stage_seconds', key, value::numeric
        FROM jsonb_each_text(NEW.stored_result #> '{receipt,seconds}')
    ) times (metric, label, seconds) WHERE NEW.status = 'done';
    RETURN NULL;"""

_OBSERVE_MODEL_CALL = """
    INSERT INTO reviews_observation (metric, labels, at_most, count, total)
    SELECT metric, ARRAY[NEW.endpoint, NEW.model], NULL, 1, amount FROM (VALUES
        ('calls', 1),
        ('errors', (NEW.completion = '')::int),
        ('input_tokens', NEW.input_tokens),
        ('output_tokens', NEW.output_tokens),
        ('cost', NEW.cost::numeric)
    ) amounts (metric, amount);
    RETURN NULL;"""


class Observation(models.Model):
    """A part of a counter or histogram of `/metrics`. Only sums of these rows mean anything.

    Triggers add rows when a review ends and when a model call does. They never update one, so
    workers do not wait for each other. Nothing refers to a repository, so nothing is ever erased.
    """

    metric = models.TextField()
    labels = ArrayField(models.TextField())
    at_most = models.FloatField(null=True, help_text="For a histogram: no value here is larger.")
    count = models.BigIntegerField()
    # A sum of floats depends on their order, and Prometheus takes the least drop for a restart.
    total = models.DecimalField(max_digits=30, decimal_places=9)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.metric} {self.labels}"


class ObservedReview(Review):
    """This and the next exist only to declare the triggers that add observations."""

    class Meta:
        proxy = True
        default_permissions = ()
        triggers = [
            pgtrigger.Trigger(
                name="observe",
                when=pgtrigger.After,
                operation=pgtrigger.UpdateOf("status"),
                condition=pgtrigger.Condition(
                    "OLD.status IN ('queued', 'running') "
                    "AND NEW.status NOT IN ('queued', 'running')"
                ),
                func=_OBSERVE_REVIEW,
            )
        ]


class ObservedModelCall(ModelCall):
    class Meta:
        proxy = True
        default_permissions = ()
        triggers = [
            pgtrigger.Trigger(
                name="observe",
                when=pgtrigger.After,
                # The ledger writes the cost once, at the end. Retention and erasure write texts.
                operation=pgtrigger.UpdateOf("cost"),
                func=_OBSERVE_MODEL_CALL,
            )
        ]


class Heartbeat(models.Model):
    """When a scheduler last finished a sweep. There is one row."""

    at = models.DateTimeField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.at.isoformat()
