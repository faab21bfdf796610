"""A chat server and a mail server on loopback, which keep what they are sent."""

from __future__ import annotations

import email
import email.policy
import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from socketserver import BaseServer, StreamRequestHandler, TCPServer


class _Chat(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        is_down = self.path in self.server.down
        if not is_down:
            self.server.received.append((self.path, body))
        self.send_response(503 if is_down else 200)
        self.end_headers()
        self.wfile.write(b"ok")

    def log_message(self, *arguments: object) -> None:
        """Keep standard error for the command."""


class _Mail(StreamRequestHandler):
    def handle(self) -> None:
        self.wfile.write(b"220 here\r\n")
        recipients = []
        for line in self.rfile:
            verb = line[:4].upper()
            if verb == b"RCPT":
                recipients.append(line.decode().split("<")[1].split(">")[0])
            elif verb == b"DATA":
                self.wfile.write(b"354 go on\r\n")
                text = b"".join(iter(self.rfile.readline, b".\r\n"))
                message = email.message_from_bytes(text, policy=email.policy.default)
                body = message.get_body(("plain", "html")).get_content()
                self.server.received += [(each, message["Subject"], body) for each in recipients]
            self.wfile.write(b"221 bye\r\n" if verb == b"QUIT" else b"250 ok\r\n")
            if verb == b"QUIT":
                return


@contextmanager
def _serving(server: BaseServer) -> Iterator[BaseServer]:
    server.received, server.down, server.port = [], set(), server.server_address[1]
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with server:
        yield server
        server.shutdown()


def chat_server():
    """Its `received` has each (path, JSON). A path that is put in `down` fails."""
    return _serving(HTTPServer(("127.0.0.1", 0), _Chat))


def mail_server():
    """Its `received` has each (recipient, subject, text)."""
    return _serving(TCPServer(("127.0.0.1", 0), _Mail))
