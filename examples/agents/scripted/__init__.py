"""Stands in for a model, so that the examples need no key. `ai-sdk.js` has the same script."""

from collections.abc import Generator
from dataclasses import dataclass

PAUSE = 0.02


@dataclass
class Call:
    name: str
    args: dict[str, str]


def reply(prompts: list[str], tool_result: str | None = None) -> Generator[str | Call, None, None]:
    """What the model says after these prompts, or after a tool's result."""
    prompt = prompts[-1].lower()
    if tool_result is not None:
        yield from ["The tool said: ", tool_result]
    elif "weather" in prompt:
        yield Call("get_weather", {"city": "杭州"})
    elif "book" in prompt:
        yield Call("book_room", {"hotel": "Lakeside"})
    elif "count" in prompt:
        try:
            yield from (f"{number} " for number in range(1, 5000))
        finally:
            print("the count has ended", flush=True)
    elif "crash" in prompt:
        yield "Looking that up"
        raise RuntimeError("private stack trace")
    else:
        yield from ["Pack **li", "ght**. ", f"Your first question was: {prompts[0]}"]
