"""Requests that outlast a restart of the gateway."""

import random
import time
from collections.abc import Generator, Mapping
from typing import Any

import httpx
from httpx_sse import connect_sse

from .errors import Refused, Stopped, Unreachable

# The gateway speaks every 15 seconds on a link that has nothing else to carry.
TIMEOUT = httpx.Timeout(45, connect=10)
PASSING = {408, 429, 500, 502, 503, 504}


class Backoff:
    """Growing, jittered pauses, which start to count at the first failure."""

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._deadline: float | None = None
        self._pause = 0.05

    def wait(self, cause: Exception) -> None:
        self._deadline = self._deadline or time.monotonic() + self._patience
        if time.monotonic() >= self._deadline:
            message = f"no answer from the gateway for {self._patience:g} s ({cause}); is it up?"
            raise Unreachable(message) from cause
        time.sleep(self._pause * random.uniform(0.5, 1))
        self._pause = min(self._pause * 2, 2)


class Link:
    def __init__(self, url: str, token: str, patience: float) -> None:
        headers = {"authorization": f"Bearer {token}"}
        self.client = httpx.Client(base_url=url, headers=headers, timeout=TIMEOUT)
        self._patience = patience

    def post(
        self,
        path: str,
        body: bytes = b"",
        params: Mapping[str, str] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Any:
        backoff = Backoff(self._patience)
        while True:
            try:
                response = self.client.post(path, content=body, params=params, headers=headers)
                return check(response).json()
            except (httpx.TransportError, httpx.HTTPStatusError) as error:
                backoff.wait(error)

    def listen(self, path: str, after: int) -> Generator[dict[str, Any], None, None]:
        backoff = Backoff(self._patience)
        while True:
            try:
                headers = {"last-event-id": str(after)}
                with connect_sse(self.client, "GET", path, headers=headers) as source:
                    check(source.response)
                    backoff = Backoff(self._patience)
                    for message in source.iter_sse():
                        if message.data:
                            after = int(message.id)
                            yield message.json()
                backoff.wait(EOFError("the connection was closed"))
            except (httpx.TransportError, httpx.HTTPStatusError) as error:
                backoff.wait(error)


def check(response: httpx.Response) -> httpx.Response:
    """Raises `HTTPStatusError` for what may pass, and `Refused` for what will not."""
    if response.is_success or response.status_code in PASSING:
        return response.raise_for_status()
    response.read()
    try:
        fault = response.json()
        code, message = fault["code"], fault["message"]
    except (ValueError, LookupError, TypeError):
        code = "invalid"
        message = f"HTTP {response.status_code}; give the gateway's URL, which ends in /agui"
    raise Stopped(message) if code == "run-ended" else Refused(code, message)
