"""A proxy on loopback that speaks HTTP and SOCKS 5. Whatever host is asked for, it connects to one loopback port."""

import select
import socket
import threading
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit


@contextmanager
def proxy(port):
    """Gives its own address, and a list of the hosts that it was asked for."""
    hosts = []

    class Handler(BaseRequestHandler):
        def handle(self):
            client = self.request
            opening = client.recv(65536)
            if opening.startswith(b"\x05"):
                client.sendall(b"\x05\x00")  # no password needed
                hosts.append(client.recv(300)[5:-2].decode(errors="replace"))
                client.sendall(b"\x05\x00\x00\x01" + bytes(6))  # connected
                opening = b""
            else:  # POST http://host/path HTTP/1.1
                host = urlsplit(opening.split()[1]).netloc
                hosts.append(host.decode())
                opening = opening.replace(b"http://" + host, b"", 1)
            with socket.create_connection(("127.0.0.1", port)) as server, suppress(OSError):
                server.sendall(opening)
                while data := (ready := select.select([client, server], [], [])[0][0]).recv(65536):
                    (server if ready is client else client).sendall(data)

    with ThreadingTCPServer(("127.0.0.1", 0), Handler) as listener:
        listener.daemon_threads = True
        threading.Thread(target=listener.serve_forever, args=(0.02,), daemon=True).start()
        yield f"127.0.0.1:{listener.server_address[1]}", hosts
        listener.shutdown()
