import pytest
from django.db import connection

from agnus.errors import BadInput
from agnus.models import Connection
from reviews.models import Review
from tests.support.submissions import submit
from workers.runtime.migrate import check_secrets

pytestmark = pytest.mark.django_db
CREDENTIALS = {name: f"clear {name}" for name in ("token", "private_key", "webhook_secret")}


def test_credentials_are_encrypted_at_rest():
    Connection.objects.create(**CREDENTIALS)
    with connection.cursor() as cursor:
        assert "clear " not in str(cursor.execute("SELECT * FROM agnus_connection").fetchall())
    assert Connection.objects.values(*CREDENTIALS).get() == CREDENTIALS


@pytest.mark.parametrize("name", ["SECRET_KEY", "FEEDBACK_SECRET"])
def test_a_secret_that_differs_is_refused(settings, name):
    check_secrets()
    setattr(settings, name, "another")
    with pytest.raises(BadInput, match=f"{name} differs"):
        check_secrets()


def test_after_a_rotation_the_old_key_can_go(settings, api, repository):
    check_secrets()
    Connection.objects.create(**CREDENTIALS)
    submit(api(), repository)
    settings.SECRET_KEY_FALLBACKS, settings.SECRET_KEY = [settings.SECRET_KEY], "new"
    check_secrets()
    settings.SECRET_KEY_FALLBACKS = []
    check_secrets()
    assert Connection.objects.values(*CREDENTIALS).get() == CREDENTIALS
    assert "app.py" in Review.objects.get().submission
