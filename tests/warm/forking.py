"""Kernels for the test suite, forked from one process that has imported the large libraries.

Each of about 70 kernels would spend four seconds on those imports. With this folder on
PYTHONPATH, `python -m ipykernel_launcher` hands its job over, and stands in for the fork.
The course's own code is never imported beforehand.
"""

import gc
import json
import os
import runpy
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

HERE = str(Path(__file__).resolve().parent)
ADDRESS = "MPNN_TEST_FORKS"
LIBRARIES = ["torch", "torch._dynamo", "dgl", "dgl.nn", "networkx", "pandas", "scipy.spatial"]
LIBRARIES += ["scipy.sparse.linalg", "matplotlib.figure", "matplotlib.backends.backend_agg"]
LIBRARIES += ["ipykernel.kernelapp"]
AS_IN_A_KERNEL = {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}


@contextmanager
def warm_kernels():
    """Inside the block, new processes get their kernels from the server."""
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{folder}/socket")
        listener.listen()  # so a request waits here until the imports are done
        environment = os.environ | AS_IN_A_KERNEL | {"DGLBACKEND": "pytorch"}
        command = [sys.executable, "-Xfrozen_modules=off", __file__]
        with subprocess.Popen(command, stdin=listener, env=environment) as server:
            os.environ[ADDRESS] = listener.getsockname()
            listener.close()  # if the server dies, a request fails at once
            paths = filter(None, [HERE, os.environ.get("PYTHONPATH")])
            os.environ["PYTHONPATH"] = os.pathsep.join(paths)
            try:
                yield
            finally:
                server.terminate()


def hand_over(module):
    """Have a fork run `python -m module` with this process's arguments, files and environment."""
    path = [folder for folder in sys.path if folder != HERE]
    job = {"module": module, "argv": sys.argv, "path": path, "environment": dict(os.environ)}
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(os.environ[ADDRESS])
        socket.send_fds(connection, [b" "], [0, 1, 2, os.open(".", os.O_RDONLY)])
        connection.sendall(f"{json.dumps(job)}\n".encode())
        replies = connection.makefile()
        fork = int(replies.readline())
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda number, _: os.kill(fork, number))
        replies.read()  # until the fork ends


def serve():
    listener = socket.socket(fileno=os.dup(0))
    for library in LIBRARIES:
        import_module(library)
    gc.freeze()  # or each fork's collector would touch, and so copy, all these pages
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # leaves no zombies
    while True:
        connection, _ = listener.accept()
        if os.fork() == 0:
            listener.close()
            return take_over(connection)
        connection.close()


def take_over(connection):
    os.setsid()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    _, (*streams, folder), _, _ = socket.recv_fds(connection, 1, 4)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    os.chdir(folder)
    job = json.loads(connection.makefile().readline())
    os.environ.clear()
    os.environ.update(job["environment"])
    sys.argv, sys.path = job["argv"], job["path"]

    def end_with_the_stand_in():
        connection.recv(1)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=end_with_the_stand_in, daemon=True).start()
    connection.sendall(f"{os.getpid()}\n".encode())
    runpy.run_module(job["module"], run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    serve()
