"""Ports for servers that must be told theirs before they start."""

import socket
import sys
from contextlib import contextmanager


@contextmanager
def reserved_port():
    """While a socket is bound but not listening, Linux gives its port to nobody who asks for a
    free one, yet lets a server listen on it. So tests that run side by side cannot collide."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        port = holder.getsockname()[1]
        if sys.platform != "linux":
            holder.close()
        yield port
