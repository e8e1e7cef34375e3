"""`agnus review` in this process, on a real checkout."""

import io

import pytest

from agnus.config import Endpoint, OperatorConfig
from reviews.local import local_change, review_locally
from tests.support.repository import GitRepository

TOKEN = "ghp_" + "Zk3Qw8Lm2Xv7Rt5Yb9Nc4Hd6Jf1Gs0Pa8UeW"


class Project(GitRepository):
    def __init__(self, path, model):
        super().__init__(path)
        self.model, self.endpoint = model, {}

    def review(self, files=None, *, base="main", diff=None, with_model=False):
        """Of the working tree, once it holds these files."""
        self.write(files or {})
        endpoint = Endpoint(name="test", base_url=self.model.url, model="m", **self.endpoint)
        config = OperatorConfig(endpoints=[endpoint] * with_model, embeddings={"enabled": False})
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(self.path)
            with local_change(base, diff and io.BytesIO(diff.encode())) as local:
                return review_locally(local, config)


@pytest.fixture
def project(tmp_path, model):
    return Project(tmp_path / "project", model)


def skips(report):
    return {note.path: note.reason for note in report.receipt.files_skipped}


def unchecked(report):
    return [note.path for note in report.receipt.files_not_covered]
