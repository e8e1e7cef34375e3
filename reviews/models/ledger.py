"""The gateway's ledger, as every job uses it."""

from functools import partial

from agnus.limits.ledger import DatabaseLedger
from agnus.redaction.secrets import mask_secrets

# A model can write a secret that it was never sent, and its replies are stored.
ledger_for = partial(DatabaseLedger, mask=mask_secrets)
