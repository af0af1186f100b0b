"""A listening socket on a network that has nothing but loopback, where the system lets us make one."""

import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager

# Runs in the new namespace: brings loopback up, sends a listening socket out, and stays until we hang up.
HOLDER = """
import fcntl, socket, struct
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
parent = socket.socket(fileno=0)
fcntl.ioctl(socket.socket(), SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
listener = socket.create_server(("127.0.0.1", 0))
socket.send_fds(parent, [b"."], [listener.fileno()])
parent.recv(1)
"""


@contextmanager
def listen():
    """Yields the socket, and the words to put before a command so that it runs on the socket's network."""
    with _namespace() as found:
        listener, prefix = found or (socket.create_server(("127.0.0.1", 0)), [])
        with listener:
            yield listener, prefix


@contextmanager
def _namespace():
    unshare, nsenter = shutil.which("unshare"), shutil.which("nsenter")
    if not (unshare and nsenter):
        yield None
        return
    ours, theirs = socket.socketpair()
    with theirs:
        holder = subprocess.Popen([unshare, "-rn", sys.executable, "-ISc", HOLDER], stdin=theirs)
    with holder, ours:
        _, sockets, _, _ = socket.recv_fds(ours, 1, 1)
        prefix = [nsenter, f"--target={holder.pid}", "--user", "--net", "--preserve-credentials"]
        yield (socket.socket(fileno=sockets[0]), prefix) if sockets else None
