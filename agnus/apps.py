from django.apps import AppConfig

from agnus.threads import before_waiting


class AgnusConfig(AppConfig):
    name = "agnus"

    def ready(self) -> None:
        from agnus.jobs.lease import release_connection

        before_waiting.add(release_connection)
