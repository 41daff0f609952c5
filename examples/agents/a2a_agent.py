import os

from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore
from a2a.types import AgentCapabilities, AgentCard, AgentInterface, AgentSkill
from scripted.a2a import executor
from starlette.applications import Starlette

interface = AgentInterface(
    url=os.environ.get("PUBLIC_URL", "http://127.0.0.1:8000/"),
    protocol_binding="JSONRPC",
    protocol_version=os.environ.get("A2A_VERSION", "1.0"),
)
card = AgentCard(
    name="Travel agent",
    description="Plans trips.",
    version="1.0.0",
    default_input_modes=["text/plain"],
    default_output_modes=["text/plain"],
    skills=[AgentSkill(id="plan", name="Plan", description="Plans a trip.", tags=["travel"])],
    capabilities=AgentCapabilities(streaming=True),
    supported_interfaces=[interface],
)
handler = DefaultRequestHandler(executor, InMemoryTaskStore(), card)
rpc = create_jsonrpc_routes(handler, "/", enable_v0_3_compat=True)
app = Starlette(routes=[*create_agent_card_routes(card), *rpc])
