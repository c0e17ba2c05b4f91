"""A worker that is an ordinary process, for Windows and macOS. It is not confined."""

import gc
import os
import socket
import sys
import threading

from grader.runners.serve import prepare, serve

STACK = 64 * 2**20  # the main thread's may be too small for the recursion limit


def main(connection_fd: int, package_folders: int) -> None:
    if sys.platform == "win32":
        connection = socket.fromshare(bytes.fromhex(input()))
    else:
        connection = socket.socket(fileno=connection_fd)
    prepare()
    gc.enable()
    del sys.path[-package_folders:]  # they served only to import the worker
    os.dup2(1, 2)
    connection.sendall(b"!")
    threading.stack_size(STACK)
    threading.Thread(target=serve, args=[connection]).start()
    while os.read(0, 1):  # standard input closes when the judge has gone, however it ended
        pass
    os._exit(0)
