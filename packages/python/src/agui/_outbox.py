"""Sends frames in order from a thread, so that a token never waits for the network."""

import json
import threading
from collections.abc import Callable, Mapping
from typing import Any

Push = Callable[[bytes], int]

HEARTBEAT = b'{"type":"heartbeat"}\n'
# Keeps the run's lease through a long tool call, and notices a Stop.
HEARTBEAT_SECONDS = 10
# With this much waiting, a write blocks until it has left.
MOST_BYTES = 1 << 20


def encode(frame: Mapping[str, Any]) -> bytes:
    text = json.dumps(frame, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return text.encode(errors="replace") + b"\n"


class Outbox:
    """Whatever is put in while one push is on its way leaves in the next."""

    def __init__(self, push: Push) -> None:
        self._push = push
        self._changed = threading.Condition()
        self._waiting = bytearray()
        self._sending = False
        self._closed = False
        self._error: Exception | None = None
        self._thread = threading.Thread(target=self._work, name="agui-outbox", daemon=True)
        self._thread.start()

    def put(self, line: bytes) -> None:
        with self._changed:
            if self._closed:
                raise RuntimeError("the writer is closed; write inside its `with` block")
            self._wait_for(lambda: len(self._waiting) < MOST_BYTES)
            self._waiting += line
            self._changed.notify_all()

    def flush(self) -> None:
        with self._changed:
            self._wait_for(lambda: not self._waiting and not self._sending)

    def close(self) -> Exception | None:
        """Sends what is waiting, and gives the error that stood in the way, if any."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._thread.join()
        return self._error

    def _wait_for(self, is_ready: Callable[[], bool]) -> None:
        self._changed.wait_for(lambda: self._error or is_ready())
        if self._error:
            raise self._error

    def _work(self) -> None:
        while body := self._take():
            try:
                self._push(body)
            except Exception as error:
                with self._changed:
                    self._error = error
                    self._changed.notify_all()
                return

    def _take(self) -> bytes | None:
        with self._changed:
            self._sending = False
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._waiting or self._closed, HEARTBEAT_SECONDS)
            body, self._sending = bytes(self._waiting), True
            self._waiting.clear()
            self._changed.notify_all()
            return body or (None if self._closed else HEARTBEAT)
