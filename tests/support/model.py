"""A scripted model: an OpenAI-compatible HTTP server on loopback."""

import json
import re
import secrets
import threading
import zlib
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@dataclass(frozen=True)
class Completion:
    """A 200 in the usual envelope. A bare dict or str in a script stands for its `content`."""

    content: object
    finish_reason: str = "stop"
    refusal: str | None = None
    prompt_tokens: int | None = None  # by default, a quarter of the characters
    calls: tuple = ()  # of tools: each a name, and its arguments as a dict or as text
    extra: dict = field(default_factory=dict)  # more fields of the message


@dataclass(frozen=True)
class Raw:
    """Any HTTP response. `drip` is the pause before each byte of the body, in seconds."""

    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)
    drip: float = 0


HANG = object()  # never answers
DISCONNECT = object()  # closes the connection without a word


def error(status, message="Something went wrong.", *, code=None, param=None, retry_after=None):
    """An error in OpenAI's shape."""
    headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
    return Raw(status, {"error": {"message": message, "code": code, "param": param}}, headers)


def review(findings=(), summary="The change was reviewed.", fixed=(), **more):
    return {"summary": summary, "findings": list(findings), "fixed": list(fixed), **more}


def calling(*calls, **extra):
    return Completion(None, finish_reason="tool_calls", calls=calls, extra=extra)


def read_file(path, **more):
    return "read_file", {"path": path, **more}


def search(pattern, **more):
    return "search", {"pattern": pattern, **more}


def list_files(path=""):
    return "list_files", {"path": path}


def ruling(verdict, reason="The code shows it.", **more):
    """A second look that says the same of every finding that it is shown."""

    def answer(prompt):
        labels = re.findall(r"(?m)^### (F\d+)", prompt)
        return {
            "verdicts": [{"id": n, "verdict": verdict, "reason": reason, **more} for n in labels]
        }

    return answer


def saying(outcome, answer="The code shows it.", **more):
    """What the model makes of a comment."""
    return {"outcome": outcome, "answer": answer, **more}


def may_call(request):
    return "tools" in request and request.get("tool_choice") != "none"


def tool_results(request):
    return [message["content"] for message in request["messages"] if message["role"] == "tool"]


def word_vector(text, dimensions=256):
    """Counts words by their hash, so texts are close as far as they share words."""
    vector = [0.0] * dimensions
    for word in re.findall(r"\w+", text.lower()) or [text]:
        vector[zlib.crc32(word.encode()) % dimensions] += 1
    return vector


class ModelServer:
    """Answers from the script first, then with `respond`, then with the standing reply."""

    def __init__(self):
        self.key = "test-" + secrets.token_hex(8)
        self.name = "scripted-model"
        self._arrived = threading.Condition()
        self._open = threading.Event()
        self._ended = threading.Event()
        self.reset()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    @property
    def env(self):
        return {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": self.key, "AGNUS_MODEL": self.name}

    @property
    def prompts(self):
        return [_prompt(request) for request in self.requests]

    @property
    def embedded(self):
        return [text for request in self.embedding_requests for text in request["input"]]

    def reply(self, findings=(), summary="The change was reviewed.", fixed=()):
        self.respond = None  # a function of the prompt
        self.react = None  # or of the whole request
        self._standing = review(findings, summary, fixed)

    def script(self, *answers):
        """Queue one-off answers: a dict, a str, a Completion, a Raw, HANG or DISCONNECT."""
        self._script.extend(answers)

    def script_embeddings(self, *answers):
        """Queue one-off answers to embedding calls: a Raw, HANG or DISCONNECT."""
        self._embedding_script.extend(answers)

    def hold(self):
        """Keep calls waiting until `release`. Their answers are chosen as they arrive."""
        self._seen = len(self.requests)
        self._open.clear()

    def release(self):
        self._open.set()

    def wait_for_request(self, timeout=60):
        """The next request since the last `hold`, `reset` or wait."""
        with self._arrived:
            arrived = self._arrived.wait_for(lambda: len(self.requests) > self._seen, timeout)
            assert arrived, f"The model was not called within {timeout} s."
            self._seen += 1
            return self.requests[self._seen - 1]

    def reset(self):
        self.requests = []  # JSON bodies
        self.headers = []  # of the same requests
        self.second_looks = []  # JSON bodies, kept apart from `requests`
        self.second_look = ruling("confirm")  # an answer, or a function of the prompt
        self.responses = deque()  # a Raw for each request to that API, which is else a 404
        self.responses_requests = []
        self.embedding_requests = []
        self.embedding_headers = []
        self._embedding_script = deque()
        self.delay = 0
        self._seen = 0
        self._script = deque()
        self.reply()
        self.release()
        self._ended.set()
        self._ended = threading.Event()

    def close(self):
        self.release()
        self._ended.set()
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, request, headers):
        ended = self._ended
        if _is_second_look(request):
            self.second_looks.append(request)
            look = self.second_look
            answer = look(_prompt(request)) if callable(look) else look
            ended.wait(None if answer is HANG else 0)
            return _response(answer, request)
        with self._arrived:
            answer = self._script.popleft() if self._script else None
            respond, standing = self.respond, self._standing
            self.headers.append(headers)
            self.requests.append(request)
            self._arrived.notify_all()
        if answer is None and self.react:
            answer = self.react(request)
        if answer is None and may_call(request) and "ping" in str(request["tools"]):
            answer = calling(("ping", {}))
        if answer is None:
            answer = respond(_prompt(request)) if respond else standing
        self._open.wait()
        ended.wait(None if answer is HANG else self.delay)
        return _response(answer, request)

    def _embed(self, request, headers):
        ended = self._ended
        with self._arrived:
            answer = self._embedding_script.popleft() if self._embedding_script else None
            self.embedding_headers.append(headers)
            self.embedding_requests.append(request)
        if answer is HANG:
            ended.wait()
        if answer is not None:
            return answer if isinstance(answer, Raw) else None
        data = [
            {"object": "embedding", "index": index, "embedding": word_vector(text)}
            for index, text in enumerate(request["input"])
        ]
        return Raw(200, {"object": "list", "model": request["model"], "data": data})


def _prompt(request):
    return "\n\n".join(message["content"] or "" for message in request["messages"])


def _is_second_look(request):
    return '{"verdicts"' in request["messages"][0]["content"]


def _response(answer, request):
    if answer is HANG or answer is DISCONNECT:
        return None
    if isinstance(answer, Raw):
        return answer
    completion = answer if isinstance(answer, Completion) else Completion(answer)
    return Raw(200, envelope(completion, request))


def envelope(completion, request):
    content = completion.content
    content = json.dumps(content) if isinstance(content, dict) else content
    read = completion.prompt_tokens
    read = len(_prompt(request)) // 4 + 1 if read is None else read
    written = len(content or "") // 4 + 1
    message = {"role": "assistant", "content": content, "refusal": completion.refusal}
    message |= completion.extra
    for name, arguments in completion.calls:
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        call = {"id": "call_" + secrets.token_hex(6), "type": "function"}
        message.setdefault("tool_calls", []).append(
            call | {"function": {"name": name, "arguments": text}}
        )
    return {
        "id": "chatcmpl-" + secrets.token_hex(6),
        "object": "chat.completion",
        "created": 1_700_000_000,
        "model": request["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": completion.finish_reason}],
        "usage": {
            "prompt_tokens": read,
            "completion_tokens": written,
            "total_tokens": read + written,
        },
    }


class _Server(ThreadingHTTPServer):
    request_queue_size = 256  # a worker makes dozens of calls at once


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/v1/chat/completions":
            answer = self.server.model._answer(json.loads(body), self.headers)
        elif self.path == "/v1/responses" and self.server.model.responses:
            self.server.model.responses_requests.append(json.loads(body))
            answer = self.server.model.responses.popleft()
        elif self.path == "/v1/embeddings":
            answer = self.server.model._embed(json.loads(body), self.headers)
        else:
            answer = error(404, f"Unknown path {self.path}.")
        if answer:
            with suppress(ConnectionError):  # the caller gave up, or was killed
                self._send(answer)

    def _send(self, answer):
        is_text = isinstance(answer.body, str)
        body = (answer.body if is_text else json.dumps(answer.body)).encode()
        self.send_response(answer.status)
        self.send_header("Content-Type", "text/html" if is_text else "application/json")
        self.send_header("Content-Length", str(len(body)))
        for name, value in answer.headers.items():
            self.send_header(name, value)
        self.end_headers()
        while answer.drip and body and not self.server.model._ended.wait(answer.drip):
            self.wfile.write(body[:1])
            body = body[1:]
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def model():
    with ModelServer() as server:
        yield server
