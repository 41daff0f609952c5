"""The script as a pydantic-ai model."""

import asyncio
import json
from collections.abc import AsyncIterator

from pydantic_ai.messages import ModelMessage, ToolReturnPart, UserPromptPart
from pydantic_ai.models.function import AgentInfo, DeltaToolCall, DeltaToolCalls, FunctionModel

from . import PAUSE, Call, reply


async def stream(messages: list[ModelMessage], _: AgentInfo) -> AsyncIterator[str | DeltaToolCalls]:
    parts = [part for message in messages for part in message.parts]
    prompts = [str(part.content) for part in parts if isinstance(part, UserPromptPart)]
    result = str(parts[-1].content) if isinstance(parts[-1], ToolReturnPart) else None
    for piece in reply(prompts, result):
        if isinstance(piece, Call):
            yield {0: DeltaToolCall(piece.name, json.dumps(piece.args))}
        else:
            yield piece
        await asyncio.sleep(PAUSE)


model = FunctionModel(stream_function=stream)
