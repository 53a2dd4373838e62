"""A company's proxy: it wants a password, and answers HTTPS with a certificate of its own."""

import base64
import contextlib
import select
import socket
import ssl

from fakes.server import LoopbackServer
from support.tools import sh


class InspectingProxy(LoopbackServer):
    """Hands every tunnel for localhost to one fake. `authority` is the file to trust."""

    def __init__(self, target, folder, credentials):
        super().__init__()
        self.authority, key = folder / "authority.pem", folder / "authority.key"
        sh(
            *("openssl", "req", "-x509", "-nodes", "-newkey", "ec", "-subj", "/CN=localhost"),
            *("-pkeyopt", "ec_paramgen_curve:P-256", "-addext", "subjectAltName=DNS:localhost"),
            *("-keyout", key, "-out", self.authority),
        )
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._tls.load_cert_chain(self.authority, key)
        self._target = ("127.0.0.1", int(target.url.rpartition(":")[2]))
        self._password = b"Basic " + base64.b64encode(credentials.encode())

    def _serve(self, connection, address):
        with connection, contextlib.suppress(OSError):
            head = connection.recv(65536)
            if head.startswith(b"CONNECT localhost:") and self._password in head:
                connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                self._relay(self._tls.wrap_socket(connection, server_side=True))
            else:
                connection.sendall(
                    b"HTTP/1.1 407 Sign in\r\nProxy-Authenticate: Basic\r\n"
                    b"Connection: close\r\nContent-Length: 0\r\n\r\n"
                )

    def _relay(self, client):
        with client, socket.create_connection(self._target) as server:
            while not self._stopping.is_set():
                for source in select.select([client, server], [], [], 0.1)[0]:
                    if not (data := source.recv(65536)):
                        return
                    (server if source is client else client).sendall(data)
