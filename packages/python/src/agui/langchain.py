"""Shows what a LangChain or LangGraph agent does. Needs `pip install agui[langchain]`."""

import json
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from typing import Any, TypeVar
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import ToolMessage
from langchain_core.outputs import ChatGeneration, Generation, LLMResult

from .writer import Writer

T = TypeVar("T")

Route = str | Callable[[Mapping[str, Any]], str | None]
"""A slot's name, or a function from a call's metadata to one, or to `None` to hide the call."""


class AguiHandler(BaseCallbackHandler):
    """Streams tokens to the slot `text`, and tools' status to the slot `tools`.

    Both default to the agent's transcript. After a Stop, the next token or tool raises `Stopped`,
    which ends the chain.
    """

    raise_error = True
    # Writes return at once, and an executor could reorder them.
    run_inline = True

    def __init__(
        self, writer: Writer, *, text: Route | None = None, tools: Route | None = None
    ) -> None:
        self._writer = writer
        self._text = text
        self._tools = tools
        self._slots: dict[UUID, str | None] = {}
        self._tool_names: dict[UUID, str] = {}
        self._streamed: set[UUID] = set()

    def on_llm_start(
        self, serialized: dict[str, Any], prompts: list[str], *, run_id: UUID, **kwargs: Any
    ) -> None:
        self._route(run_id, self._text, kwargs)

    def on_chat_model_start(
        self, serialized: dict[str, Any], messages: list[list[Any]], *, run_id: UUID, **kwargs: Any
    ) -> None:
        self._route(run_id, self._text, kwargs)

    def on_llm_new_token(self, token: Any, *, run_id: UUID, **kwargs: Any) -> None:
        self._streamed.add(run_id)
        self._show(run_id, kwargs.get("chunk") or Generation(text=str(token)))

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **kwargs: Any) -> None:
        if run_id not in self._streamed and response.generations and response.generations[0]:
            self._show(run_id, response.generations[0][0])
        self._forget(run_id)

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **kwargs: Any) -> None:
        self._forget(run_id)

    def on_tool_start(
        self, serialized: dict[str, Any], input_str: str, *, run_id: UUID, **kwargs: Any
    ) -> None:
        if self._route(run_id, self._tools, kwargs):
            name = self._tool_names[run_id] = serialized.get("name") or "tool"
            args = plain(kwargs.get("inputs") or input_str)
            self._writer.tool(name, "running", args=args, slot=self._slots[run_id], id=run_id.hex)
            # A tool must not start for a run that the user has stopped.
            self._writer.flush()

    def on_tool_end(self, output: Any, *, run_id: UUID, **kwargs: Any) -> None:
        if not isinstance(output, ToolMessage):
            self._end_tool(run_id, plain(output))
        else:
            self._end_tool(run_id, output.content, failed=output.status == "error")

    def on_tool_error(self, error: BaseException, *, run_id: UUID, **kwargs: Any) -> None:
        self._end_tool(run_id, None, failed=True)

    # LangChain streams a model inside `invoke` only for a handler that has these two.
    def tap_output_iter(self, run_id: UUID, output: Iterator[T]) -> Iterator[T]:
        return output

    def tap_output_aiter(self, run_id: UUID, output: AsyncIterator[T]) -> AsyncIterator[T]:
        return output

    def _route(self, run_id: UUID, route: Route | None, call: Mapping[str, Any]) -> bool:
        slot = route(call.get("metadata") or {}) if callable(route) else route
        if slot is not None or route is None:
            self._slots[run_id] = slot
        return run_id in self._slots

    def _show(self, run_id: UUID, piece: Generation) -> None:
        if run_id not in self._slots:
            return
        slot = self._slots[run_id]
        for block in piece.message.content_blocks if isinstance(piece, ChatGeneration) else []:
            if block["type"] == "reasoning" and (thought := block.get("reasoning")):
                self._writer.reasoning(thought, slot=slot, id=f"{run_id.hex}-reasoning")
        if piece.text:
            self._writer.markdown(piece.text, slot=slot, id=run_id.hex)

    def _end_tool(self, run_id: UUID, result: object, *, failed: bool = False) -> None:
        if name := self._tool_names.pop(run_id, None):
            slot = self._slots.pop(run_id)
            # The result of a failure is an exception's text.
            shown = None if failed else result
            self._writer.tool(
                name, "failed" if failed else "done", result=shown, slot=slot, id=run_id.hex
            )

    def _forget(self, run_id: UUID) -> None:
        self._slots.pop(run_id, None)
        self._streamed.discard(run_id)


def plain(value: object) -> object:
    """Any value as JSON. An object shows as its type's name, since its text may hold secrets."""
    text = json.dumps(value, default=lambda it: type(it).__name__, skipkeys=True)
    return json.loads(text, parse_constant=str)
