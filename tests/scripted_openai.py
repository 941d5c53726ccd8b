"""A local stand-in for OpenAI's Responses API, which answers "Done." to everything."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_TEXT = {"type": "output_text", "text": "Done.", "annotations": []}
_ITEM = {"type": "message", "id": "msg_1", "role": "assistant", "content": [_TEXT]}
_EVENTS = (
    {"type": "response.output_item.added", "output_index": 0, "item": {**_ITEM, "content": []}},
    {"type": "response.output_item.done", "output_index": 0, "item": _ITEM},
    {"type": "response.completed", "response": {"status": "completed", "output": [_ITEM]}},
)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.bodies.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for event in _EVENTS:
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())


class ScriptedOpenAI(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.bodies = f"http://127.0.0.1:{self.server_port}", []
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def server_close(self):
        self.shutdown()
        super().server_close()
