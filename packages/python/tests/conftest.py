"""The tests run against a real gateway."""

import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest

from agui import Gateway

ROOT = Path(__file__).parents[3]
SECRET = "test-secret"
TRANSCRIPT = "chat:transcript:main"


class Server:
    def __init__(self, data):
        self.data, self.origin = data, "http://127.0.0.1:0"

    def start(self):
        program = os.environ.get("AGUI_BIN", ROOT / "target/debug/agui")
        address = self.origin.removeprefix("http://")
        command = [program, "serve", "--listen", address, "--data", self.data]
        env = {**os.environ, "AGUI_TOKEN": SECRET}
        self.process = subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True)
        self.origin = self.process.stdout.readline().split()[-1]
        self.url = f"{self.origin}/agui"

    def stop(self):
        self.process.kill()
        self.process.communicate()


class Page:
    """What a user sees and does."""

    def __init__(self, server, stream, token):
        self.stream = stream
        self.http = httpx.Client(base_url=server.url, headers={"authorization": f"Bearer {token}"})

    def send(self, type, **fields):
        body = {"stream": self.stream.id, "type": type, **fields}
        self.http.post("input", json=body).raise_for_status()

    def html(self, slot=TRANSCRIPT):
        return self.http.get(f"streams/{self.stream.id}/html", params={"slot": slot}).text


@pytest.fixture
def server(tmp_path):
    server = Server(tmp_path)
    server.start()
    yield server
    server.stop()


@pytest.fixture
def page(server):
    with Gateway(server.url, SECRET) as gateway:
        page = Page(server, *gateway.create_stream())
        with page.http:
            yield page


@pytest.fixture
def stream(page):
    return page.stream


@pytest.fixture
def lossy_url(server):
    """A proxy that passes each POST on, but loses two of every three answers."""
    count = 0

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            nonlocal count
            body = self.rfile.read(int(self.headers["content-length"]))
            answer = client.post(self.path, content=body, headers=dict(self.headers))
            count += 1
            if count % 3 != 1:
                self.send_response(502 if count % 3 == 2 else answer.status_code)
                self.end_headers()
                self.wfile.write(answer.content)

    with httpx.Client(base_url=server.origin) as client:
        proxy = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=proxy.serve_forever).start()
        yield f"http://127.0.0.1:{proxy.server_port}/agui"
        proxy.shutdown()
        proxy.server_close()
