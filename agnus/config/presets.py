"""Starting points for the operator's file. Any key that the file gives wins."""

from typing import Literal

Preset = Literal["open-source", "regulated", "legacy", "prototype"]

PRESETS: dict[Preset, dict[str, dict[str, object]]] = {
    "open-source": {
        "routing": {"fixed_tier": "fast"},
        "defaults": {"precision_threshold": 0.85},
    },
    "regulated": {
        "compliance": {
            "gdpr": {"transfer_restriction": True},
            "hipaa": {"baa_required": True, "min_necessary_access": True},
            "diff_retention_days": 30,
        },
        "defaults": {"second_look": "all"},
    },
    "legacy": {
        "routing": {"fallback": {"max_retries": 3}},
        "defaults": {
            "context": {"max_snippets": 10, "max_tokens": 12_000},
            "feedback": {"dismissal_limit": 1, "examples": 10},
        },
    },
    "prototype": {
        "routing": {"fixed_tier": "frontier"},
        "defaults": {
            "precision_threshold": 0.5,
            "max_comments": 15,
            "second_look": "off",
            "depth": 0,
        },
    },
}
