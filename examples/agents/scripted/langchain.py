"""The script as a LangChain model."""

import time
import uuid
from collections.abc import Iterator
from typing import Any, Self

from langchain_core.language_models.chat_models import BaseChatModel, generate_from_stream
from langchain_core.messages import AIMessageChunk, BaseMessage
from langchain_core.outputs import ChatGenerationChunk, ChatResult

from . import PAUSE, Call, reply


class Scripted(BaseChatModel):
    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, *_: Any, **__: Any) -> Self:
        return self

    def _generate(self, messages: list[BaseMessage], *_: Any, **__: Any) -> ChatResult:
        return generate_from_stream(self._stream(messages))

    def _stream(
        self, messages: list[BaseMessage], *_: Any, **__: Any
    ) -> Iterator[ChatGenerationChunk]:
        prompts = [message.text for message in messages if message.type == "human"]
        for piece in reply(prompts, messages[-1].text if messages[-1].type == "tool" else None):
            if isinstance(piece, Call):
                call = {"name": piece.name, "args": piece.args, "id": uuid.uuid4().hex}
                yield ChatGenerationChunk(message=AIMessageChunk("", tool_calls=[call]))
            else:
                yield ChatGenerationChunk(message=AIMessageChunk(piece))
            time.sleep(PAUSE)


model = Scripted()
