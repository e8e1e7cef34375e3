"""PR-Agent, in an environment of its own, with `/review` alone: one model call, as for Agnus."""

import os
import secrets
import subprocess
import time
from contextlib import contextmanager

import yaml

from agnus.programs import Programs
from tests.bench.load.changes import REMARKS
from tests.bench.load.usage import Usage
from tests.support.waiting import wait_until
from workers.stack.ports import answers, claimable_port

REQUIREMENT = "pr-agent[gitea]==0.49.0"
PYTHON = Programs(name="peer", specs=("python 3.12.*", "pip"))
_ITS_OTHER_FIELDS = {
    "estimated_effort_to_review_[1-5]": 2,
    "relevant_tests": "No",
    "security_concerns": "No",
}


class Peer:
    name = "PR-Agent"
    has_tools = False

    def __init__(self, process, url, secret):
        self.webhook_url = f"{url}/api/v1/gitea_webhooks"
        self.usage = Usage(process.pid)
        self.secrets, self._secret = {}, secret

    def connect(self, repository):
        self.secrets[repository.name] = self._secret

    def wait_until_idle(self):
        time.sleep(1)  # it has no queue to ask, and tidies up just after it posts

    def check_warm(self):
        """It prepares nothing."""

    def model_reply(self, lines):
        issues = [
            {"relevant_file": path, "issue_header": "Possible issue", "issue_content": remark}
            | {"start_line": number, "end_line": number}
            for (path, number, _), remark in zip(lines, REMARKS, strict=False)
        ]
        return yaml.safe_dump({"review": {**_ITS_OTHER_FIELDS, "key_issues_to_review": issues}})

    def ends_review(self, call, pull):
        here = call.path.startswith(f"/api/v1/repos/{pull.repository}/issues/{pull.number}/")
        return here and REMARKS[0].encode() in call.body


@contextmanager
def running_peer(proxy, model, token, cache):
    programs, port, secret = _installed(cache), claimable_port(), secrets.token_hex(16)
    tokenizers = next(programs.parent.glob("lib/*/site-packages/litellm/*/tokenizers"))
    environment = {
        "PATH": os.environ["PATH"],
        "CONFIG__GIT_PROVIDER": "gitea",
        "CONFIG__LOG_LEVEL": "WARNING",  # its default, DEBUG, would cost it CPU
        "GITEA__URL": proxy.url,
        "GITEA__PERSONAL_ACCESS_TOKEN": token,
        "GITEA__WEBHOOK_SECRET": secret,
        "GITEA__PR_COMMANDS": '["/review"]',
        "OPENAI__API_BASE": model.url,
        "OPENAI__KEY": model.key,
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "TIKTOKEN_CACHE_DIR": str(tokenizers),
    }
    command = [programs / "gunicorn", "--config", "python:pr_agent.servers.gunicorn_config"]
    command += ["--workers", "2", "--worker-class", "uvicorn.workers.UvicornWorker"]
    command += ["--bind", f"127.0.0.1:{port}", "pr_agent.servers.gitea_app:app"]
    with (cache / "peer.log").open("w") as log:
        process = subprocess.Popen(command, env=environment, cwd=cache, stdout=log, stderr=log)
    try:
        url = f"http://127.0.0.1:{port}"
        wait_until(lambda: answers(f"{url}/openapi.json"), f"PR-Agent; see {log.name}", timeout=200)
        yield Peer(process, url, secret)
    finally:
        process.terminate()
        process.wait()


def _installed(cache):
    programs = PYTHON.install(cache)
    if not (programs / "gunicorn").exists():
        install = ["-m", "pip", "install", "--quiet", REQUIREMENT]
        subprocess.run([programs / "python", *install], check=True)
    return programs
