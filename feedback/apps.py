from django.apps import AppConfig
from django.db.models.signals import post_migrate


class FeedbackConfig(AppConfig):
    name = "feedback"

    def ready(self) -> None:
        from agnus.access.permissions import ensure_curators
        from feedback.proposals.rule_changes import follow_rules
        from rules.editing import followers

        followers.add(follow_rules)
        # Permissions are made after migrating, app by app, and this app comes last.
        post_migrate.connect(ensure_curators, sender=self)
