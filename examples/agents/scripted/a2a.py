"""The script as an A2A executor. It also shows an A2UI surface when asked for a survey."""

import asyncio
import json
from collections import defaultdict
from contextlib import closing

from a2a.helpers import get_data_parts, new_data_part, new_task_from_user_message, new_text_part
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.tasks import TaskUpdater
from a2a.types import Part

from . import PAUSE, Call, reply

BASIC = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json"
COMPONENTS = [
    {"id": "root", "component": "Column", "children": ["city", "send"]},
    {"id": "city", "component": "TextField", "label": "City", "value": {"path": "/city"}},
    {"id": "label", "component": "Text", "text": "Vote"},
    {"id": "send", "component": "Button", "child": "label", "action": {"event": {"name": "vote"}}},
]
SURVEY = [
    {"createSurface": {"surfaceId": "survey", "catalogId": BASIC, "sendDataModel": True}},
    {"updateComponents": {"surfaceId": "survey", "components": COMPONENTS}},
]


def a2ui(message: dict[str, object]) -> Part:
    part = new_data_part({"version": "v0.9", **message})
    part.metadata.update({"mimeType": "application/a2ui+json"})
    return part


class Executor(AgentExecutor):
    def __init__(self) -> None:
        self.prompts: defaultdict[str, list[str]] = defaultdict(list)

    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        message, text = context.message, context.get_user_input()
        task = context.current_task or new_task_from_user_message(message)
        if not context.current_task:
            await event_queue.enqueue_event(task)
        updater = TaskUpdater(event_queue, task.id, task.context_id)
        await updater.start_work()
        prompts = self.prompts[task.context_id]
        prompts.append(text)
        if context.current_task:
            await self.say(updater, prompts, "Booked Lakeside" if text == "yes" else "Denied")
        elif actions := get_data_parts(message.parts):
            action = actions[0][0] if isinstance(actions[0], list) else actions[0]
            city = message.metadata["a2uiClientDataModel"]["surfaces"]["survey"]["city"]
            await self.say(updater, prompts, f"{action['action']['name']} for {city}")
        elif "survey" in text and "a2uiClientCapabilities" in message.metadata:
            await updater.add_artifact([a2ui(it) for it in SURVEY])
            await updater.complete()
        else:
            await self.say(updater, prompts, None)

    async def say(self, updater: TaskUpdater, prompts: list[str], result: str | None) -> None:
        with closing(reply(prompts, result)) as pieces:
            for index, piece in enumerate(pieces):
                if isinstance(piece, Call):
                    return await self.call(updater, prompts, piece)
                await updater.add_artifact([new_text_part(piece)], "answer", append=index > 0)
                await asyncio.sleep(PAUSE)
        await updater.complete()

    async def call(self, updater: TaskUpdater, prompts: list[str], call: Call) -> None:
        if call.name == "book_room":
            question = new_text_part(f"Book {call.args['hotel']}?")
            return await updater.requires_input(updater.new_agent_message([question]))
        progress = new_text_part(f"{call.name} {json.dumps(call.args)}")
        await updater.start_work(updater.new_agent_message([progress]))
        await self.say(updater, prompts, f"Sunny in {call.args['city']}")

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()


executor = Executor()
