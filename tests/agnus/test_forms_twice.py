"""Stale forms, reloads and double clicks."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client

from agnus.models import ApiKey, AuditEvent, Organisation, Repository
from agnus.repositories.keys import create_key

pytestmark = pytest.mark.django_db
KEYS = "/admin/agnus/apikey/"


def opened(client, page, **fields):
    return fields | {"seen": re.search(r'name="seen" value="(\w+)"', client.get(page).text)[1]}


def secret_in(answer):
    return re.search(r">(agnus_[\w-]{43})<", answer.text)[1]


@pytest.mark.parametrize(
    ("model", "form", "newer"),
    [
        (Repository, {"review_drafts": "on"}, {"mode": "off"}),
        (Organisation, {"mode": "blocking"}, {"mode": "off"}),
        (ApiKey, {"name": "renamed", "role": "admin"}, {"role": "hook"}),
        (User, {"username": "gone", "is_active": "on"}, {"is_active": False}),
    ],
)
def test_a_stale_form_undoes_nothing_and_says_so(admin_client, repository, model, form, newer):
    create_key("ci", "admin")
    User.objects.create_user("gone")
    row = model.objects.latest("pk")
    page = f"/admin/{row._meta.app_label}/{row._meta.model_name}/{row.pk}/change/"
    stale = opened(admin_client, page, **form)
    model.objects.filter(pk=row.pk).update(**newer)
    assert "Nothing was saved" in admin_client.post(page, stale, follow=True).text
    assert model.objects.filter(pk=row.pk, **newer).exists()
    fresh = opened(admin_client, page, **form)
    for _ in range(2):
        assert "Nothing was saved" not in admin_client.post(page, fresh, follow=True).text
    assert not model.objects.filter(pk=row.pk, **newer).exists()


def test_no_form_revives_a_revoked_key(admin_client):
    secret = create_key("ci", "hook")
    page = f"{KEYS}{ApiKey.objects.get().pk}/change/"
    stale = opened(admin_client, page, name="ci", role="admin")
    refused = admin_client.post(page, {"name": "", "role": "hook", "revoked": "on"})
    assert not refused.context["original"].revoked
    admin_client.post(page, {"name": "ci", "role": "hook", "revoked": "on"})
    assert "Nothing was saved" in admin_client.post(page, stale, follow=True).text
    assert admin_client.post(page, {"name": "ci", "role": "admin"}).status_code == 403
    assert (ApiKey.matching(secret), ApiKey.objects.get().role) == (None, "hook")


def test_a_double_click_makes_one_key_and_shows_it(transactional_db, admin_client):
    form = opened(admin_client, f"{KEYS}add/", name="ci", role="hook")

    def click(_):
        tab = Client()
        tab.cookies = admin_client.cookies
        try:
            return secret_in(tab.post(f"{KEYS}add/", form))
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as threads:
        (secret,) = set(threads.map(click, range(2)))
    assert ApiKey.matching(secret) == ApiKey.objects.get()
    assert AuditEvent.objects.count() == 1
    another = opened(admin_client, f"{KEYS}add/", name="ci", role="hook")
    assert secret_in(admin_client.post(f"{KEYS}add/", another)) != secret


def test_a_later_reload_neither_shows_the_key_nor_brings_it_back(admin_client):
    form = opened(admin_client, f"{KEYS}add/", name="ci", role="hook")
    admin_client.post(f"{KEYS}add/", form)
    ApiKey.objects.update(created_at="2020-01-01T00:00Z")
    assert "cannot be shown again" in admin_client.post(f"{KEYS}add/", form, follow=True).text
    ApiKey.objects.all().delete()
    admin_client.post(f"{KEYS}add/", form)
    assert not ApiKey.objects.exists()
