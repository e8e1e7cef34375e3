from datetime import timedelta

from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from agnus.access import forge_rights
from agnus.access.accounts import Arrival, admit
from agnus.access.sessions import IDENTITY
from agnus.access.sight import sight_of
from agnus.forges.replies import Forbidden
from agnus.forges.values import Membership
from agnus.models import Grant, Identity, Provider
from tests.support.people import member


def test_someone_whom_the_forge_has_blocked_is_signed_out(repository, monkeypatch):
    user = member(repository, token="t")
    Grant.objects.create(role="admin", user=user)
    client = Client()
    client.force_login(user)
    session = client.session
    session[IDENTITY] = user.identities.get().pk
    session.save()
    Identity.objects.update(checked_at=timezone.now() - timedelta(minutes=16))

    def blocked(identity):
        raise Forbidden("403 Your account has been blocked")

    monkeypatch.setattr(forge_rights, "_membership", blocked)
    assert client.get("/admin/agnus/grant/").status_code != 200


def test_linking_keeps_the_grants_of_an_account_that_it_empties(repository):
    user = member(repository, login="lead", groups=["g"])
    forge = Provider.objects.get()
    Grant.objects.create(role="reader", provider=forge, group="g", repository=repository)
    Grant.objects.create(role="admin", user=user)
    sso = Provider.objects.create(slug="sso", name="sso", kind="oidc", url="https://sso.example")

    def arrival(p):
        return Arrival(
            provider=p,
            token="t",
            membership=Membership(user_id="lead", login="lead", groups=("g",), repositories=()),
        )

    second = admit(arrival(sso), None).user
    admit(arrival(forge), second)
    assert sight_of(User.objects.get(pk=admit(arrival(forge), None).user_id)).is_admin
