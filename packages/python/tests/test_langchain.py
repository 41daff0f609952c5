import asyncio

import pytest
from langchain_core.language_models import FakeListLLM, FakeMessagesListChatModel
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.tools import tool

from agui.langchain import AguiHandler


def chat(text):
    return GenericFakeChatModel(messages=iter([text]))


@tool
def divide(by: int) -> float:
    """Divides 12."""
    return 12 / by


def test_code_chooses_the_slot_of_each_call(page, stream):
    with stream.writer() as ui:
        callbacks = [AguiHandler(ui, text=lambda call: call.get("slot"), tools="chat:work:main")]
        shown = {"callbacks": callbacks, "metadata": {"slot": "chat:summary:main"}}
        chat("Risk is **low**").invoke("?", shown)
        chat("a private plan").invoke("?", {"callbacks": callbacks})
        divide.invoke({"by": 4}, {"callbacks": callbacks})
    assert "<p>Risk is <strong>low</strong></p>" in page.html("chat:summary:main")
    assert 'data-status="done"' in page.html("chat:work:main")
    assert "private" not in page.html() + page.html("chat:summary:main")


def test_tokens_of_calls_that_run_side_by_side_do_not_mix(page, stream):
    async def both(config):
        await asyncio.gather(chat("a b c").ainvoke("?", config), chat("1 2 3").ainvoke("?", config))

    with stream.writer() as ui:
        asyncio.run(both({"callbacks": [AguiHandler(ui)]}))
    assert "<p>a b c</p>" in page.html() and "<p>1 2 3</p>" in page.html()


def test_a_model_that_cannot_stream_shows_whole_with_its_reasoning(page, stream):
    blocks = [{"type": "reasoning", "reasoning": "Hmm."}, {"type": "text", "text": "Yes."}]
    with stream.writer() as ui:
        config = {"callbacks": [AguiHandler(ui)]}
        FakeMessagesListChatModel(responses=[AIMessage(blocks)]).invoke("?", config)
        FakeListLLM(responses=["Plain."]).invoke("?", config)
    html = page.html()
    assert 'data-format="reasoning"' in html and "<p>Yes.</p>" in html and "<p>Plain.</p>" in html


def test_a_tools_exception_stays_off_the_page(page, stream):
    with stream.writer() as ui, pytest.raises(ZeroDivisionError):
        divide.invoke({"by": 0}, {"callbacks": [AguiHandler(ui)]})
    assert 'data-status="failed"' in page.html() and "by zero" not in page.html()


def test_no_tool_starts_after_a_stop(page, stream):
    page.send("prompt", text="go")
    with next(stream.runs()) as run:
        page.send("stop")
        divide.invoke({"by": 0}, {"callbacks": [AguiHandler(run)]})
