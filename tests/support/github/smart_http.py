"""Real git over HTTP, by `git http-backend`."""

import os
import re
import subprocess

from tests.support.github.exchange import Refusal, found

_PATH = re.compile(r"/(.+?)(?:\.git)?/(info/refs|git-upload-pack|git-receive-pack)")


def run_git(directory, *arguments, environment=None, content=None):
    identity = ["-c", "user.name=maintainer", "-c", "user.email=maintainer@example.com"]
    variables = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"} | (environment or {})
    command = ["git", *identity, "-c", "maintenance.auto=false", *arguments]
    done = subprocess.run(command, cwd=directory, env=variables, input=content, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def serve(forge, method, path, query, headers, content):
    name, service = match.groups() if (match := _PATH.fullmatch(path)) else ("", "")
    pushing = "git-receive-pack" in (service + query)
    try:
        user = forge.authenticate(headers.get("Authorization", ""), ["Basic"])
        repository = found(forge.find(name, user))
        repository.require(user, "write" if pushing else "read")
    except Refusal as refusal:
        return refusal.status, {"WWW-Authenticate": 'Basic realm="git"'}, b""
    environment = {
        "GIT_PROJECT_ROOT": str(repository.path.parent),
        "GIT_HTTP_EXPORT_ALL": "1",
        "GIT_PROTOCOL": headers.get("Git-Protocol", ""),
        "PATH_INFO": f"/{repository.path.name}/{service}",
        "QUERY_STRING": query,
        "REQUEST_METHOD": method,
        "REMOTE_USER": user.name,
        "CONTENT_TYPE": headers.get("Content-Type", ""),
        "CONTENT_LENGTH": str(len(content)),
        "HTTP_CONTENT_ENCODING": headers.get("Content-Encoding", ""),
    }
    output = run_git(repository.path, "http-backend", environment=environment, content=content)
    if pushing and method == "POST":
        forge.notice_push(repository, user)
    head, _, body = output.partition(b"\r\n\r\n")
    answer = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
    return int(answer.pop("Status", "200")[:3]), answer, body
