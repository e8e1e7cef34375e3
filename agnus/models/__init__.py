from agnus.models.access import Grant, Identity, Member, Provider
from agnus.models.api_key import ApiKey, Role
from agnus.models.audit_event import AuditEvent, AuditName
from agnus.models.connection import Connection
from agnus.models.job import Job
from agnus.models.limits import EndpointSlot, ForgeTurn, SpentToken
from agnus.models.model_call import DeadEndpoint, KeptReply, ModelCall, MonthTotal, Spending
from agnus.models.reach import EVERYTHING, Reach
from agnus.models.repository import ErasedRepository, Mode, Organisation, Repository
from agnus.models.secret_digest import SecretDigest
from agnus.models.setup import NewApp, StoredEndpoint

__all__ = [
    "EVERYTHING",
    "ApiKey",
    "AuditEvent",
    "AuditName",
    "Connection",
    "DeadEndpoint",
    "EndpointSlot",
    "ErasedRepository",
    "ForgeTurn",
    "Grant",
    "Identity",
    "Job",
    "KeptReply",
    "Member",
    "Mode",
    "ModelCall",
    "MonthTotal",
    "NewApp",
    "Organisation",
    "Provider",
    "Reach",
    "Repository",
    "Role",
    "SecretDigest",
    "Spending",
    "SpentToken",
    "StoredEndpoint",
]
