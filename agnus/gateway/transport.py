"""One HTTP call through the `openai` client, with a limit on its total time and size.

The client's own timeout is for each read, so a slow drip never trips it. Only a coroutine can be
stopped in the middle of a read: calls from every thread run on one background event loop.
"""

import asyncio
import os
import threading
from functools import cache
from typing import Any, Literal

import httpx2
import openai

from agnus.gateway.values import Fault, Response, TimedOut
from agnus.tls import tls_context

MAX_RESPONSE_BYTES = 4_000_000

Route = Literal["chat", "responses", "embeddings"]

_starting = threading.Lock()


def post(
    base_url: str,
    key: str | None,
    request: dict[str, Any],
    *,
    seconds: float,
    route: Route = "chat",
) -> Response:
    with _starting:
        loop = _loop(os.getpid())
        # The client insists on a key, and would otherwise take OpenAI's from the environment.
        client = _client(os.getpid(), base_url, key or "none")
    call = asyncio.wait_for(_post(client, route, request), seconds)
    try:
        return asyncio.run_coroutine_threadsafe(call, loop).result()
    except TimeoutError:
        chat_setting = "AGNUS_MODEL_TIMEOUT or the endpoint's timeout"
        raise TimedOut(
            f"The model did not answer within {seconds:.3g} s. If it is only slow, raise "
            f"{'embeddings.timeout' if route == 'embeddings' else chat_setting}.",
            passing=True,
        ) from None
    except (openai.APIConnectionError, httpx2.HTTPError) as error:
        cause = type(error.__cause__ if isinstance(error, openai.APIError) else error).__name__
        raise Fault(
            f"The connection to the model failed ({cause}). Check the base URL, and that the "
            "server is running.",
            passing=True,
            down=True,
        ) from None


async def _post(client: openai.AsyncOpenAI, route: Route, request: dict[str, Any]) -> Response:
    resource = client.chat.completions if route == "chat" else getattr(client, route)
    body = bytearray()
    try:
        async with resource.with_streaming_response.create(**request) as response:
            async for chunk in response.iter_bytes():
                body += chunk
                if len(body) > MAX_RESPONSE_BYTES:
                    raise Fault(f"The model's response is over {MAX_RESPONSE_BYTES:,} bytes.")
    except openai.APIStatusError as error:
        return Response(
            status=error.status_code,
            body=error.response.content[:MAX_RESPONSE_BYTES],
            retry_after=error.response.headers.get("retry-after"),
        )
    return Response(status=200, body=bytes(body))


# Both are kept by process id: a forked child has neither its parent's thread nor its own sockets.
@cache
def _loop(process: int) -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="model-calls", daemon=True).start()
    return loop


@cache
def _client(process: int, base_url: str, key: str) -> openai.AsyncOpenAI:
    return openai.AsyncOpenAI(
        base_url=base_url,
        api_key=key,
        max_retries=0,
        timeout=httpx2.Timeout(None, connect=10),
        # A redirect would carry the prompt to a host that nobody configured.
        http_client=openai.DefaultAsyncHttpxClient(follow_redirects=False, verify=tls_context()),
    )
