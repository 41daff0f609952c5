"""Writes to the page."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from types import TracebackType
from typing import Any, Literal, Self

from ._outbox import Outbox, Push, encode
from .errors import AguiError, Stopped

ToolStatus = Literal["pending", "running", "done", "failed", "stopped"]


class Writer:
    """Writes to slots, in a `with` block. With no `slot`, a write goes to the agent's transcript.

    Writes return at once. If one is refused, a later write or the end of the block raises that.
    After a Stop they raise `Stopped`, which ends the block quietly. Any other exception marks the
    turn as failed, with none of its text, and is raised on.
    """

    def __init__(self, push: Push) -> None:
        self._push = push
        self._outbox = Outbox(push)

    def markdown(self, text: str, *, slot: str | None = None, id: str | None = None) -> None:
        """Appends Markdown, which may be cut anywhere, to the block `id` or to the last one."""
        self.send("text", content=text, slot=slot, id=id)

    def reasoning(self, text: str, *, slot: str | None = None, id: str | None = None) -> None:
        """Appends to a model's reasoning, which shows folded."""
        self.send("reasoning", content=text, slot=slot, id=id)

    def clear(self, slot: str, *, id: str | None = None) -> None:
        """Removes a block, or all of a slot's."""
        self.send("slot", op="delete", slot=slot, id=id)

    def tool(
        self,
        name: str,
        status: ToolStatus,
        *,
        args: object = None,
        result: object = None,
        slot: str | None = None,
        id: str | None = None,
    ) -> None:
        """Shows or updates a tool call. The user can read `args` and `result`."""
        self.send("tool", name=name, status=status, args=args, result=result, slot=slot, id=id)

    def component(
        self,
        name: str,
        props: Mapping[str, Any],
        *,
        id: str,
        slot: str | None = None,
        actions: Sequence[str] = (),
    ) -> None:
        """Shows a component of the catalog. Those of its `actions` come back as events."""
        self.send(
            "agui",
            action="mount",
            componentId=id,
            componentType=name,
            props=props,
            options=present({"slot": slot, "onActions": list(actions)}),
        )

    def a2ui(self, message: Mapping[str, Any], *, slot: str | None = None) -> None:
        """Applies one A2UI message."""
        self.send("a2ui", message=message, slot=slot)

    def send(self, kind: str, **fields: object) -> None:
        """Writes a payload of any kind."""
        self._outbox.put(encode({"type": "data", "payload": present({"kind": kind, **fields})}))

    def flush(self) -> None:
        """Waits until all that was written is stored."""
        self._outbox.flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        raised: BaseException | None,
        traceback: TracebackType | None,
    ) -> bool:
        error = raised or self._outbox.close()
        self._outbox.close()
        if error is None or isinstance(error, Stopped):
            self._push(encode({"type": "end"}))
            return True
        with suppress(AguiError):
            self._push(encode({"type": "error"}))
        if raised is None:
            raise error
        return False


def present(fields: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value is not None}
