"""The way in."""

import os
from typing import Self

from ._link import Link
from .stream import Stream


class Gateway:
    """A gateway, at a URL that ends in `/agui`.

    `token` is the producers' secret or a push token, by default from `AGUI_TOKEN`. While the
    gateway is down or busy, a request is repeated for `patience` seconds.
    """

    def __init__(self, url: str, token: str | None = None, *, patience: float = 60) -> None:
        token = (token or os.environ.get("AGUI_TOKEN", "")).strip()
        if not token:
            raise ValueError("the gateway needs its secret; pass `token` or set AGUI_TOKEN")
        self._link = Link(url, token, patience)

    def create_stream(self) -> tuple[Stream, str]:
        """Gives a new stream, and the token with which a page watches it and acts on it."""
        created = self._link.post("streams")
        return self.stream(created["id"]), created["viewerToken"]

    def stream(self, id: str) -> Stream:
        """The stream with this id."""
        return Stream(self._link, id)

    def close(self) -> None:
        """Closes the connections."""
        self._link.client.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
