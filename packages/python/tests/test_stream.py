import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import ROOT, SECRET, TRANSCRIPT

from agui import Gateway, Prompt, Refused, Stop, Unreachable


def text(content):
    return {"type": "data", "payload": {"kind": "text", "content": content}}


def open_block(page, format):
    """Waits for a block that asks something, and gives its id."""
    pattern = rf'data-block-id="(\w+)" data-format="{format}" data-state="open"'
    for _ in range(5000):
        if found := re.search(pattern, page.html()):
            return found[1]
    raise AssertionError(page.html())


def test_the_first_example_of_the_docs_runs(server):
    source = re.search(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)[1]
    source = source.replace("http://127.0.0.1:8787/agui", server.url)
    env = {**os.environ, "AGUI_TOKEN": SECRET, "PYTHONPATH": str(ROOT / "packages/python/src")}
    printed = subprocess.check_output([sys.executable, "-B", "-c", source], env=env, text=True)
    with Gateway(server.url, SECRET) as gateway:
        html = gateway._link.client.get(
            f"streams/{printed.split()[0]}/html", params={"slot": "sales:summary:q3"}
        ).text
    assert "<strong>12%</strong>" in html


def test_a_push_whose_answer_is_lost_applies_once(page, lossy_url):
    with Gateway(lossy_url, SECRET) as gateway, gateway.stream(page.stream.id).writer() as ui:
        for word in ["一 ", "two ", "𠮷"]:
            ui.markdown(word)
            ui.flush()
    assert "<p>一 two 𠮷</p>" in page.html()


def test_a_key_of_ones_own_makes_a_repeat_harmless(page, stream):
    assert stream.push(text("Once."), key="a") == stream.push(text("Once."), key="a")
    assert "<p>Once.</p>" in page.html()


def test_writes_and_events_outlast_a_restart(server, page, stream):
    page.send("prompt", text="first")
    events = stream.events()
    first = next(events)
    with next(stream.runs()) as run:
        run.markdown("Before, ")
        run.flush()
        server.stop()
        run.markdown("after.")
        server.start()
    page.send("prompt", text="second")
    page.send("stop")
    assert (first.text, next(events).text) == ("first", "second")
    assert isinstance(next(events), Stop)
    assert isinstance(next(stream.events(after=first.id)), Prompt)
    assert "<p>Before, after.</p>" in page.html()


def test_an_agent_that_starts_again_skips_what_it_has_answered(page, stream):
    page.send("prompt", text="first")
    with next(stream.runs()):
        pass
    page.send("prompt", text="for another", agent="notes")
    page.send("prompt", text="second")
    with next(stream.runs()) as run:
        assert run.prompt.text == "second"


def test_stop_ends_the_block_quietly(page, stream):
    page.send("prompt", text="go")
    with next(stream.runs()) as run:
        page.send("stop")
        run.markdown("too late")
        run.flush()
        pytest.fail("the agent went on")
    assert "too late" not in page.html()


def test_an_exception_fails_the_run_and_stays_off_the_page(page, stream):
    page.send("prompt", text="go")
    with pytest.raises(RuntimeError), next(stream.runs()) as run:
        run.markdown("So far")
        raise RuntimeError("private")
    html = page.html()
    assert "So far" in html and "The answer failed." in html and "private" not in html


def test_a_refused_write_is_raised_with_its_fix(page, stream):
    page.send("prompt", text="go")
    with pytest.raises(Refused, match="domain:type:id"), next(stream.runs()) as run:
        run.markdown("Lost", slot="summary")
    assert "The answer failed." in page.html()


def test_a_form_gives_its_values(page, stream):
    page.send("prompt", text="go")
    with next(stream.runs()) as run, ThreadPoolExecutor() as pool:
        answer = pool.submit(run.ask, {"type": "object", "properties": {"n": {"type": "integer"}}})
        block = open_block(page, "form")
        page.send("event", name="submit", slot=TRANSCRIPT, blockId=block, data={"n": 3})
        assert answer.result() == {"n": 3}


def test_components_and_surfaces_show_and_a_bad_one_is_reported(page, stream):
    catalog = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json"
    root = {"id": "root", "component": "Text", "text": "Pack light"}
    with stream.writer() as ui:
        ui.component("action-button", {"label": "Again"}, id="again", actions=["click"])
        ui.component("stat", {"label": 1}, id="bad")
        ui.a2ui({"version": "v0.9", "createSurface": {"surfaceId": "s", "catalogId": catalog}})
        ui.a2ui({"version": "v0.9", "updateComponents": {"surfaceId": "s", "components": [root]}})
    assert "Again" in page.html() and "Pack light" in page.html()
    events = stream.events()
    assert "`bad`" in next(events).message
    page.send("event", name="click", slot=TRANSCRIPT, blockId="again", data={})
    assert next(events).block_id == "again"


def test_a_wrong_secret_or_url_is_refused_at_once(server):
    with Gateway(server.url, "wrong") as gateway, pytest.raises(Refused) as refusal:
        gateway.create_stream()
    assert refusal.value.code == "unauthorized"
    with Gateway(server.origin, SECRET) as gateway, pytest.raises(Refused, match="ends in /agui"):
        gateway.create_stream()


def test_patience_has_an_end(server, stream):
    server.stop()
    with Gateway(server.url, SECRET, patience=0.1) as gateway, pytest.raises(Unreachable):
        gateway.stream(stream.id).push(text("Hi"))
    server.start()
