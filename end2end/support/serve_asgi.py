"""Serves `MODULE:app` at `HOST:PORT`, and says where as agui's own servers do."""

import os
import socket
import sys

import uvicorn

app, address = sys.argv[1:]
host, port = address.split(":")
listener = socket.create_server((host, int(port)))
os.environ["PUBLIC_URL"] = f"http://{host}:{listener.getsockname()[1]}"
config = uvicorn.Config(app, log_level="warning")
config.load()
print(f"listening on {os.environ['PUBLIC_URL']}", flush=True)
uvicorn.Server(config).run([listener])
