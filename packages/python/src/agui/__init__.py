"""Streams a Python agent's UI into an agui gateway, and reads what users do."""

from .errors import AguiError, Refused, Stopped, Unreachable
from .events import Action, Event, Fault, Prompt, Stop
from .gateway import Gateway
from .run import Run
from .stream import Stream
from .writer import Writer

__all__ = [
    "Action",
    "AguiError",
    "Event",
    "Fault",
    "Gateway",
    "Prompt",
    "Refused",
    "Run",
    "Stop",
    "Stopped",
    "Stream",
    "Unreachable",
    "Writer",
]
