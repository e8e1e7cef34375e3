"""Installs the servers' programs from conda-forge, with no conda on the machine."""

import asyncio
import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from workers.stack.process import StackFailure


@dataclass(frozen=True, kw_only=True)
class Programs:
    name: str
    specs: tuple[str, ...]

    def installed(self, folder: Path) -> bool:
        receipt = self._receipt(folder)
        return receipt.exists() and receipt.read_text() == "\n".join(self.specs)

    def install(self, folder: Path) -> Path:
        """Returns the folder of executables. Needs the network only the first time."""
        prefix = folder.resolve() / self.name
        # The servers may run as another user, who has to read all of this.
        umask = os.umask(0o022)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / f"{self.name}.lock"):
                if not self.installed(folder):
                    shutil.rmtree(prefix, ignore_errors=True)
                    asyncio.run(self._download(prefix))
                    # Written last, so that an interrupted install starts over.
                    self._receipt(folder).write_text("\n".join(self.specs))
        finally:
            os.umask(umask)
        return prefix / "bin"

    def _receipt(self, folder: Path) -> Path:
        return folder / self.name / "installed"

    async def _download(self, prefix: Path) -> None:
        from rattler import Gateway, VirtualPackage, exceptions, install, solve

        prefix.mkdir()
        with tempfile.TemporaryDirectory(dir=prefix, ignore_cleanup_errors=True) as cache:
            try:
                records = await solve(
                    ["conda-forge"],
                    self.specs,
                    gateway=Gateway(cache_dir=Path(cache, "index")),
                    virtual_packages=VirtualPackage.detect(),
                )
                await install(records, prefix, Path(cache, "packages"), show_progress=False)
            except (
                exceptions.GatewayError,
                exceptions.InstallerError,
                exceptions.IoError,
                exceptions.SolverError,
            ) as error:
                raise StackFailure(
                    f"Could not install {', '.join(self.specs)} from conda-forge. "
                    f"The first start needs the network. {error}"
                ) from error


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
