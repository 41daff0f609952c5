import sys
import traceback

from langchain.agents import create_agent
from langchain.tools import ToolRuntime, tool
from scripted.langchain import model

from agui import Gateway, Run
from agui.langchain import AguiHandler


@tool
def get_weather(city: str) -> str:
    """Today's weather in a city."""
    return f"Sunny in {city}"


@tool
def book_room(hotel: str, runtime: ToolRuntime[Run]) -> str:
    """Books a room, if the user agrees."""
    return f"Booked {hotel}" if runtime.context.approve(f"Book {hotel}?") else "Denied"


agent = create_agent(model, [get_weather, book_room], context_schema=Run)
url, stream = sys.argv[1:]
history = []

for run in Gateway(url).stream(stream).runs():
    try:
        with run:
            messages = [*history, ("user", run.prompt.text)]
            config = {"callbacks": [AguiHandler(run)]}
            history = agent.invoke({"messages": messages}, config, context=run)["messages"]
    except Exception:
        traceback.print_exc()
