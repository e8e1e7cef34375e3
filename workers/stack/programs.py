"""The servers' programs."""

from agnus.programs import Programs


def postgres_server(major: int) -> Programs:
    """To read a data folder that another release made."""
    return Programs(name=f"server-{major}", specs=(f"postgresql {major}.*", "pgvector"))


def postgres_client(major: int) -> Programs:
    return Programs(name=f"client-{major}", specs=(f"postgresql {major}.*",))


# A data folder can only be opened by the major version of PostgreSQL that made it.
POSTGRES_MAJOR = 18
DATABASE_AND_QUEUE = Programs(
    name="database-and-queue",
    specs=(f"postgresql {POSTGRES_MAJOR}.*", "pgvector >=0.8", "redis-server"),
)
GITEA = Programs(name="gitea", specs=("gitea 1.25.*",))
