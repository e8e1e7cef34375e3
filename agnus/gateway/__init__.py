"""The one way out to a model."""

from agnus.gateway.embedder import Embedder
from agnus.gateway.gateway import Gateway
from agnus.gateway.ledger import Call, Ledger, MemoryLedger
from agnus.gateway.values import (
    Answer,
    Attempt,
    BudgetSpent,
    EmbeddingFailed,
    Investigation,
    ModelFailed,
    Outcome,
    Prompt,
    Tool,
    ToolCall,
    ToolResult,
    UnusableReply,
    Usage,
    Vector,
)

__all__ = [
    "Answer",
    "Attempt",
    "BudgetSpent",
    "Call",
    "Embedder",
    "EmbeddingFailed",
    "Gateway",
    "Investigation",
    "Ledger",
    "MemoryLedger",
    "ModelFailed",
    "Outcome",
    "Prompt",
    "Tool",
    "ToolCall",
    "ToolResult",
    "UnusableReply",
    "Usage",
    "Vector",
]
