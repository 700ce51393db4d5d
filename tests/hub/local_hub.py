"""A real JupyterHub on loopback, to which the installed course is read-only."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parents[2]
PRODUCTION = ROOT / "deploy" / "jupyterhub_config.py"
INSTALL = [Path(sys.prefix), ROOT]
PATIENCE_SECONDS = 300

# Mounts stop root too, as permissions would not. Only the hub and its children see these.
MOUNT = 'mount --rbind "$1" "$1" && mount -o remount,bind,ro "$1" && shift'
READ_ONLY = [
    *("unshare", "--map-root-user", "--mount", "sh", "-c"),
    " && ".join([MOUNT] * len(INSTALL) + ['exec "$@"']),
    *("sh", *map(str, INSTALL)),
]


@dataclass
class Hub:
    url: str
    password: str
    folder: Path
    process: psutil.Process

    def home(self, name):
        return self.folder / "home" / name

    def processes_of(self, name):
        """A student's server and kernels."""
        found = []
        for child in self.process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if Path(child.cwd()).is_relative_to(self.home(name)):
                    found.append(child)
        return found


@cache
def can_mount():
    """Some systems, and most containers, give no mount namespace to an ordinary process."""
    return bool(shutil.which("unshare")) and not subprocess.call([*READ_ONLY, "true"])


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {PATIENCE_SECONDS} s for {what}")
        time.sleep(0.5)


@contextmanager
def running_hub(folder, environment=None):
    """Keeps its state, its log and the homes in `folder`. Servers get `environment` as well."""
    folder, password, urls = folder.resolve(), secrets.token_hex(16), _free_urls(3)
    given = {
        "production": str(PRODUCTION),
        "password": password,
        "urls": urls,
        "environment": environment or {},
    }
    (folder / "given.json").write_text(json.dumps(given))
    config, log = Path(__file__).with_name("layered_config.py"), folder / "hub.log"
    command = [*(READ_ONLY if can_mount() else []), sys.executable, "-m", "jupyterhub"]
    own_kernels = os.environ | {"PYTHONPATH": ""}  # not those of tests/warm
    with log.open("wb") as output:
        process = psutil.Popen(
            [*command, "-f", config], cwd=folder, env=own_kernels, stdout=output, stderr=output
        )

    def is_up():
        if process.poll() is not None:
            raise RuntimeError("The hub stopped")
        return b"JupyterHub is now running" in log.read_bytes()

    try:
        wait_until(is_up, "the hub")
        yield Hub(urls[0], password, folder, process)
    except Exception as error:
        error.add_note(f"The hub's log ends:\n{log.read_text(errors='replace')[-3000:]}")
        raise
    finally:
        _stop(process)


def _free_urls(count):
    with ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [f"http://127.0.0.1:{each.getsockname()[1]}" for each in held]


def _stop(hub):
    """The proxy, servers and kernels each have their own session, so each is ended by itself."""
    if hub.poll() is None:
        for process in [hub, *hub.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        hub.wait()
