"""The deployment files, as Docker Compose and kubectl themselves read them."""

import json
import os
import re
import shlex
import shutil
import subprocess
from functools import cache
from pathlib import Path

import yaml

from agnus.programs import Programs
from tests.support.programs import cached_programs

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
REQUIRED = [
    "AGNUS_BASE_URL",
    "SECRET_KEY",
    "FEEDBACK_SECRET",
    "POSTGRES_PASSWORD",
    "REDIS_PASSWORD",
]
_TOOLS = Programs(
    name="deploy", specs=("docker-compose", "kubernetes-client", "bubblewrap", "tini")
)


def tools():
    return _TOOLS.install(cached_programs())


def compose_config(folder, settings):
    """With the example's `.env`, filled in. Returns the CompletedProcess."""
    shutil.copy(DEPLOY / "compose.yaml", folder)
    filled = "".join(f"{name}={value}\n" for name, value in settings.items())
    (folder / ".env").write_text((DEPLOY / ".env.example").read_text() + filled)
    command = [tools() / "docker-compose", "config", "--format", "json"]
    environment = {"PATH": os.defpath, "HOME": str(folder)}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def compose_services(folder, settings):
    done = compose_config(folder, settings)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


@cache
def kubernetes_objects():
    built = subprocess.check_output([tools() / "kubectl", "kustomize", DEPLOY / "kubernetes"])
    return list(yaml.safe_load_all(built))


def pods():
    """Each pod's spec, under the name of its Compose service."""
    return {
        each["metadata"]["name"].removeprefix("agnus-"): each["spec"]["template"]["spec"]
        for each in kubernetes_objects()
        if each["kind"] in ("Deployment", "Job")
    }


def image_instruction(name):
    """The words of the Dockerfile's last instruction of that name."""
    text = (DEPLOY / "Dockerfile").read_text().replace("\\\n", "")
    words = re.findall(rf"^{name} (.*)", text, re.MULTILINE)[-1]
    return json.loads(words) if words.startswith("[") else shlex.split(words)
