"""A threaded HTTP/1.1 server on loopback that starts and stops at once."""

import contextlib
import gzip
import json
import socket
import threading
import traceback
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, unquote


class Request:
    """One request. `path` is decoded and has no query; `headers` ignore case."""

    def __init__(self, method, target, headers, body):
        path, _, self.query_string = target.partition("?")
        self.method = method
        self.path = unquote(path)
        self.query = dict(parse_qsl(self.query_string))
        self.headers = headers
        self.body = body
        self.operation = None
        self.is_write = method not in ("GET", "HEAD")
        try:
            self.json = json.loads(body)
        except ValueError:
            self.json = None

    def __repr__(self):
        return f"<{self.method} {self.path}{f' {self.operation}' if self.operation else ''}>"


@dataclass
class Reply:
    """One reply. A body that is neither bytes nor text is sent as JSON."""

    status: int
    body: object = b""
    headers: dict = field(default_factory=dict)

    def encode(self):
        """Return the content type and the bytes of the body."""
        if isinstance(self.body, bytes):
            return "application/octet-stream", self.body
        if isinstance(self.body, str):
            return "text/html; charset=utf-8", self.body.encode()
        return "application/json; charset=utf-8", json.dumps(self.body).encode()


class LoopbackServer:
    """A context manager that serves `respond`, which subclasses define."""

    def __init__(self):
        self.violations = []
        self._stopping = threading.Event()
        self._connections = {}

    def respond(self, request):
        """Return a Reply, or None to close the connection without one."""
        raise NotImplementedError

    def sleep(self, seconds):
        """Wait, but no longer than the server lives."""
        if seconds:
            self._stopping.wait(seconds)

    def __enter__(self):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self._acceptor = threading.Thread(target=self._accept, daemon=True)
        self._acceptor.start()
        return self

    def __exit__(self, *_):
        if self._stopping.is_set():
            return
        self._stopping.set()
        with contextlib.suppress(OSError):
            socket.create_connection(self._listener.getsockname()).close()  # wakes accept()
        self._acceptor.join()
        self._listener.close()
        for connection, thread in self._connections.copy().items():
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
            thread.join(5)

    def _accept(self):
        while True:
            connection, address = self._listener.accept()
            if self._stopping.is_set():
                connection.close()
                return
            thread = threading.Thread(target=self._serve, args=(connection, address), daemon=True)
            self._connections[connection] = thread
            thread.start()

    def _serve(self, connection, address):
        with connection, contextlib.suppress(OSError):  # clients may hang up at any point
            _Handler(connection, address, self)
        del self._connections[connection]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1  # A reply's headers and body then leave in one piece.

    def _exchange(self):
        request = Request(self.command, self.path, self.headers, self._read_body())
        try:
            reply = self.server.respond(request)
        except Exception:
            self.server.violations.append(f"{request} crashed the fake:\n{traceback.format_exc()}")
            reply = Reply(500, {"message": "The fake crashed; see its violations"})
        if reply is None:
            self.close_connection = True
            return
        content_type, body = reply.encode()
        headers = {"content-type": content_type, "content-length": len(body)}
        headers |= {name.lower(): value for name, value in reply.headers.items()}
        self.send_response_only(reply.status)
        for name, value in ({"date": self.date_time_string()} | headers).items():
            self.send_header(name.title(), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = _exchange  # noqa: N815

    def _read_body(self):
        if self.headers.get("Transfer-Encoding", "").lower() == "chunked":
            chunks = []
            while size := int(self.rfile.readline().split(b";")[0] or b"0", 16):
                chunks.append(self.rfile.read(size))
                self.rfile.readline()
            self.rfile.readline()
            body = b"".join(chunks)
        else:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        return gzip.decompress(body) if self.headers.get("Content-Encoding") == "gzip" else body

    def log_message(self, *_):
        pass
