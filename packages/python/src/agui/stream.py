"""One conversation."""

import uuid
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing
from functools import partial
from typing import Any
from urllib.parse import quote

from ._link import Link
from ._outbox import HEARTBEAT, encode
from .errors import Stopped
from .events import Event, Prompt, parse
from .run import Run
from .writer import Writer


class Stream:
    """A stream. Get one from a `Gateway`."""

    def __init__(self, link: Link, id: str) -> None:
        self.id = id
        self._link = link
        self._path = f"streams/{quote(id, safe='')}"

    def push(self, *frames: Mapping[str, Any], key: str | None = None) -> int:
        """Pushes frames or chunks, all or none, and gives the stream's seq once they are stored.

        A push applies once however often it is repeated. Give a `key` of your own to extend that
        across restarts of your process.
        """
        return self._push({}, b"".join(map(encode, frames)), key)

    def writer(self, agent: str = "chat") -> Writer:
        """Writes to the page outside any run, or in answer to an `Action`."""
        # A name of its own, so that its end closes no other writer's blocks.
        return Writer(partial(self._push, {"agent": agent, "producer": uuid.uuid4().hex}))

    def events(self, after: int = 0) -> Generator[Event, None, None]:
        """Gives each event after the one with this id, once, and waits for more."""
        with closing(self._link.listen(f"{self._path}/events", after)) as messages:
            yield from filter(None, map(parse, messages))

    def runs(self, agent: str = "chat") -> Iterator[Run]:
        """Gives each of an agent's prompts that still waits for its answer, and waits for more."""
        for event in self.events():
            if isinstance(event, Prompt) and event.agent == agent:
                params = {"run": event.run, "producer": event.run}
                try:
                    self._link.post(f"{self._path}/frames", HEARTBEAT, params)
                except Stopped:
                    continue
                yield Run(partial(self._push, params), self.events, event)

    def _push(self, params: Mapping[str, str], body: bytes, key: str | None = None) -> int:
        headers = {"idempotency-key": key or uuid.uuid4().hex}
        return int(self._link.post(f"{self._path}/frames", body, params, headers)["seq"])
