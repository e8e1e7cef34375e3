"""The operator's configuration, and what a repository may lay over it."""

from agnus.config.compliance import Compliance
from agnus.config.endpoints import EmbeddingSettings, Endpoint
from agnus.config.loader import load_operator_config
from agnus.config.operator import OperatorConfig
from agnus.config.review import ReviewSettings, RuffSettings, repository_settings
from agnus.config.routing import Routing
from agnus.config.sections import Budget, Budgets, ContextSettings
from agnus.config.yaml import read_yaml

__all__ = [
    "Budget",
    "Budgets",
    "Compliance",
    "ContextSettings",
    "EmbeddingSettings",
    "Endpoint",
    "OperatorConfig",
    "ReviewSettings",
    "Routing",
    "RuffSettings",
    "load_operator_config",
    "read_yaml",
    "repository_settings",
]
