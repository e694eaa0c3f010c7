"""Runs a command in a network namespace of its own, whose one link a test can take down.

The namespace has nothing but its own loopback. For each of the test's services a port of the same number listens
there, and the test's process relays it. Nothing of the machine's own network is changed.
"""

import fcntl
import os
import socket
import struct
import subprocess
import sys
import threading
from contextlib import suppress

UNSHARE = ["unshare", "--user", "--map-root-user", "--net"]
SIOCSIFFLAGS = 0x8914
IFF_UP = 0x1


def why_unavailable():
    try:
        tried = subprocess.run([*UNSHARE, "true"], capture_output=True, text=True)
    except FileNotFoundError:
        return "unshare, from util-linux, is not installed"
    return tried.stderr.strip() if tried.returncode else ""


class Isolated:
    def __init__(self, command, ports, env):
        ours, theirs = socket.socketpair()
        with ours, theirs:
            launcher = [sys.executable, __file__, str(theirs.fileno()), ",".join(map(str, ports))]
            self.process = subprocess.Popen([*UNSHARE, *launcher, *command], env=env, pass_fds=[theirs.fileno()])
            ours.settimeout(60)
            _, descriptors, _, _ = socket.recv_fds(ours, 1, len(ports))
        self._listeners = [socket.socket(fileno=descriptor) for descriptor in descriptors]
        for listener in self._listeners:
            _in_background(_relay, listener)

    def cut(self):
        """No packet passes, and neither end is told: open connections just fall silent."""
        _set_link(self._listeners[0], up=False)

    def heal(self):
        _set_link(self._listeners[0], up=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.heal()  # so that the services hear of its end
        for listener in self._listeners:
            listener.shutdown(socket.SHUT_RDWR)
            listener.close()


def _set_link(inside, up):
    """A socket belongs to the namespace that it was made in, whichever process holds it."""
    fcntl.ioctl(inside, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP if up else 0))


def _in_background(function, *arguments):
    threading.Thread(target=function, args=arguments, daemon=True).start()


def _relay(listener):
    with suppress(OSError):
        while True:
            inner, _ = listener.accept()
            outer = socket.create_connection(listener.getsockname())
            _in_background(_copy, inner, outer)
            _in_background(_copy, outer, inner)


def _copy(source, sink):
    with source, suppress(OSError):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with suppress(OSError):
            while data := source.recv(1 << 16):
                sink.sendall(data)
        sink.shutdown(socket.SHUT_RDWR)


def _launch(channel, ports, *command):
    with socket.socket() as any_socket:
        _set_link(any_socket, up=True)
    listeners = [socket.create_server(("127.0.0.1", int(port))) for port in ports.split(",")]
    with socket.socket(fileno=int(channel)) as to_test:
        socket.send_fds(to_test, [b"."], [listener.fileno() for listener in listeners])
    os.execv(command[0], command)


if __name__ == "__main__":
    _launch(*sys.argv[1:])
