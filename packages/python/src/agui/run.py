"""The answer to one prompt."""

import uuid
from collections.abc import Callable, Generator, Mapping
from contextlib import closing
from typing import Any

from ._outbox import Push
from .errors import Stopped
from .events import Action, Event, Prompt, Stop
from .writer import Writer

Listen = Callable[[int], Generator[Event, None, None]]


class Run(Writer):
    """A `Writer` for one prompt, which can also ask the user. It ends with its `with` block."""

    def __init__(self, push: Push, listen: Listen, prompt: Prompt) -> None:
        super().__init__(push)
        self.prompt = prompt
        self._listen = listen

    def approve(self, title: str, description: str = "", *, slot: str | None = None) -> bool:
        """Shows Approve and Deny, and waits for the answer, from whichever tab."""
        answer = self._ask("permission", title=title, description=description, slot=slot)
        return bool(answer["approved"])

    def ask(self, schema: Mapping[str, Any], *, slot: str | None = None) -> Any:
        """Shows a form made from a JSON Schema, and waits for its checked values."""
        return self._ask(
            "slot",
            op="insert",
            format="application/json+schema",
            content=schema,
            slot=slot or f"{self.prompt.agent}:transcript:main",
        )

    def _ask(self, kind: str, **fields: object) -> Any:
        block = uuid.uuid4().hex
        self.send(kind, id=block, **fields)
        self.flush()
        with closing(self._listen(self.prompt.id)) as events:
            for event in events:
                if isinstance(event, Action) and (event.block_id, event.name) == (block, "submit"):
                    return event.data
                if isinstance(event, Stop) and event.run == self.prompt.run:
                    break
        raise Stopped
