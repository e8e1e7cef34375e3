from agnus.models.api_key import ApiKey, Role
from agnus.models.audit_event import AuditEvent, AuditName
from agnus.models.connection import Connection
from agnus.models.job import Job
from agnus.models.limits import EndpointSlot, ForgeTurn, SpentToken
from agnus.models.model_call import DeadEndpoint, KeptReply, ModelCall, Spending
from agnus.models.repository import ErasedRepository, Mode, Organisation, Repository
from agnus.models.secret_digest import SecretDigest

__all__ = [
    "ApiKey",
    "AuditEvent",
    "AuditName",
    "Connection",
    "DeadEndpoint",
    "EndpointSlot",
    "ErasedRepository",
    "ForgeTurn",
    "Job",
    "KeptReply",
    "Mode",
    "ModelCall",
    "Organisation",
    "Repository",
    "Role",
    "SecretDigest",
    "Spending",
    "SpentToken",
]
