"""Gitea and Forgejo."""

from agnus.forges.protocol import Traits

TRAITS = Traits()
