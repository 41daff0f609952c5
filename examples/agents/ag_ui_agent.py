from pydantic_ai import Agent, DeferredToolRequests
from pydantic_ai.ui.ag_ui import AGUIAdapter
from scripted.pydantic import model
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

agent = Agent(model, output_type=[str, DeferredToolRequests])


@agent.tool_plain
def get_weather(city: str) -> str:
    return f"Sunny in {city}"


@agent.tool_plain(requires_approval=True)
def book_room(hotel: str) -> str:
    return f"Booked {hotel}"


async def run(request: Request) -> Response:
    return await AGUIAdapter.dispatch_request(request, agent=agent)


app = Starlette(routes=[Route("/", run, methods=["POST"])])
