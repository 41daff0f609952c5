"""What an agent hears from a stream. An event's `id` is the same however often it is read."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Prompt:
    """The user asked something, which started a run."""

    id: int
    agent: str
    run: str
    text: str


@dataclass(frozen=True)
class Stop:
    """A run was stopped, and its frames are refused from now on."""

    id: int
    agent: str
    run: str


@dataclass(frozen=True)
class Action:
    """The user submitted a form, answered a question or acted on a component."""

    id: int
    name: str
    slot: str
    block_id: str
    # It can hold passwords, so it stays out of logs.
    data: Any = field(repr=False)


@dataclass(frozen=True)
class Fault:
    """Something that was pushed turned out wrong later."""

    id: int
    agent: str
    code: str
    message: str


Event = Prompt | Stop | Action | Fault


def parse(it: dict[str, Any]) -> Event | None:
    """Gives `None` for a type that is newer than this package."""
    match it["type"]:
        case "prompt":
            return Prompt(it["id"], it["agent"], it["run"], it["text"])
        case "stop":
            return Stop(it["id"], it["agent"], it["run"])
        case "event":
            return Action(it["id"], it["name"], it["slot"], it["blockId"], it["data"])
        case "error":
            return Fault(it["id"], it["agent"], it["code"], it["message"])
    return None
