"""People who have signed in, without the trip to a provider."""

from django.contrib.auth.models import User
from django.utils import timezone

from agnus.models import Identity, Member, Provider, Repository

FORGE = "https://forge.example"


def member(*repositories, login="developer", groups=(), url=FORGE, kind="gitea", token=""):
    """The forge has just said that they can read these, which are given an id there if need be."""
    provider = Provider.objects.get_or_create(url=url, kind=kind, slug=kind, name=kind)[0]
    for each in (each for each in repositories if not each.forge_id):
        each.base_url, each.forge_id = url, str(each.pk)
    Repository.objects.bulk_update(repositories, ["base_url", "forge_id"])
    user = User.objects.create_user(f"{login}@{kind}", f"{login}@example.com", is_staff=True)
    Member.objects.create(user=user)
    Identity.objects.create(
        user=user,
        provider=provider,
        uid=login,
        login=login,
        groups=list(groups),
        repositories=[each.forge_id for each in repositories],
        token=token,
        checked_at=timezone.now(),
    )
    return user
