"""A real JupyterLab on loopback, and a Chromium that may talk to nothing else."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import quote, urlsplit

import jupytext
import nbformat
from playwright.sync_api import sync_playwright

from course_tools.jupyter import write_settings

PATIENCE = 120  # seconds, for any one step on a busy machine
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "docmanager-extension/plugin": {"autosave": False},
}
# anywidget gives a widget's script 2 s to load, which the suite's own load can exceed.
_PATIENT_WIDGETS = f"""{{
  const timeout = AbortSignal.timeout.bind(AbortSignal);
  AbortSignal.timeout = (ms) => timeout(ms === 2000 ? {PATIENCE * 1000} : ms);
}}"""
_ELSEWHERE = """
import pathlib, sys, course_lib.paths
course_lib.paths.NOTEBOOKS = pathlib.Path(sys.argv.pop(1))
from course_tools.main import main
sys.exit(main())
"""


def find_chromium():
    # The headless shell is the same engine, without the window's own pages and processes.
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium(profile=None, flags=()):
    """A browser. With a folder for its profile, a context whose cache is kept there."""
    # Playwright's `route` could refuse other hosts too, but it turns the cache off.
    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
    with sync_playwright() as playwright:
        launch = playwright.chromium.launch
        if profile:
            launch = partial(playwright.chromium.launch_persistent_context, profile)
        with launch(executable_path=find_chromium(), args=[offline, *flags]) as browser:
            yield browser


@contextmanager
def watched_page(browser, **options):
    """A page, and a list that gathers its console errors and its requests to other hosts."""
    problems = []

    def note_request(request):
        if urlsplit(request.url).hostname not in (None, "127.0.0.1", "localhost"):
            problems.append(f"request to {request.url}")

    def note(message):
        if message.type == "error":
            problems.append(f"console: {message.text} ({message.location['url']})")

    context = browser.new_context(**{"viewport": {"width": 1280, "height": 1100}, **options})
    context.set_default_timeout(PATIENCE * 1000)
    context.add_init_script(_PATIENT_WIDGETS)
    context.on("request", note_request)
    page = context.new_page()
    page.on("console", note)
    page.on("pageerror", lambda error: problems.append(f"script: {error}"))
    try:
        yield page, problems
    finally:
        context.close()


def read_notebook(path):
    """A notebook, or a source in percent format, set to run on this Python."""
    notebook = jupytext.read(path)
    notebook.metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    return notebook


class Lab:
    def __init__(self, folder, url, token):
        self.folder, self.url, self.token = folder, url, token

    def open(self, page, path=""):
        """Go to the address that the server prints, or to a path below it."""
        page.goto(f"{self.url}{path}?token={self.token}")
        page.wait_for_function("window.jupyterapp?.shell.currentWidget?.sessionContext", polling=20)

    @contextmanager
    def opened(self, page, notebook):
        """Open a copy of the notebook with its outputs cleared."""
        copy = nbformat.from_dict(notebook)
        for cell in copy.cells:
            if cell.cell_type == "code":
                cell.update(outputs=[], execution_count=None)
        name = f"copy-{secrets.token_hex(4)}"
        nbformat.write(copy, self.folder / f"{name}.ipynb")
        self.open(page, f"lab/workspaces/{name}/tree/{quote(name)}.ipynb")
        page.evaluate("async () => { await jupyterapp.restored; jupyterapp.shell.collapseLeft() }")
        try:
            wait_for_kernel(page)
            yield
        finally:
            page.evaluate("() => jupyterapp.serviceManager.sessions.shutdownAll()")


def wait_for_kernel(page):
    session = "jupyterapp.shell.currentWidget.sessionContext.session"
    page.wait_for_function(f"{session}?.kernel?.status === 'idle'", polling=20)


def in_kernel(page, expression, code=""):
    """Run the code unseen, and return the text of the expression's value."""
    reply = page.evaluate(
        """async ([value, code]) => {
            const { kernel } = jupyterapp.shell.currentWidget.sessionContext.session;
            const request = { code, silent: true, user_expressions: { value } };
            const { content } = await kernel.requestExecute(request).done;
            return content.user_expressions?.value ?? content;
        }""",
        [expression, code],
    )
    assert reply["status"] == "ok", "\n".join(reply["traceback"])
    return reply["data"]["text/plain"]


def run_all(page):
    wait_for_kernel(page)
    page.evaluate(
        "() => { window.ranAll = false; jupyterapp.commands.execute('notebook:run-all-cells')"
        ".finally(() => { window.ranAll = true }) }"
    )
    page.wait_for_function("window.ranAll", timeout=5 * PATIENCE * 1000, polling=200)
    wait_for_widgets(page)


def wait_for_widgets(page):
    page.wait_for_function(
        "[...document.querySelectorAll('.jp-OutputArea-output.lm-Panel')]"
        ".every(({ textContent }) => textContent && !textContent.startsWith('Loading widget'))",
        polling=50,
    )


def failures(page):
    """The text of each output that is an error, a warning, a failed claim or a broken widget."""
    # From the model, since JupyterLab puts off drawing the cells that are out of view.
    return page.evaluate(
        """() => {
            const { model, node } = jupyterapp.shell.currentWidget;
            const outputs = [...model.cells].flatMap((cell) => cell.outputs?.toJSON() ?? []);
            const written = outputs.flatMap(({ name, ename, evalue, text, data }) => {
                if (ename) return `${ename}: ${evalue}`;
                const shown = [text ?? data?.["text/plain"] ?? ""].flat().join("");
                return name === "stderr" || /^✗/m.test(shown) ? shown : [];
            });
            const broken = [...node.querySelectorAll(".jp-OutputArea-output")].filter((output) =>
                output.querySelector(".jupyter-widgets-error-widget")
                || output.textContent.startsWith("Error displaying widget"));
            return [...written, ...broken.map((output) => output.textContent)];
        }"""
    )


@contextmanager
def jupyter_lab(dark=False):
    """A stock server, for any notebook."""
    command = [
        *("-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"),
        "--LabApp.extension_manager=readonly",  # the default one asks PyPI
        "--LanguageServerManager.autodetect=False",
    ]
    settings = {
        "apputils-extension/themes": {"theme": "JupyterLab Dark" if dark else "JupyterLab Light"},
        "debugger-extension/main": {"defaultKernelSourcesFilter": "^course_"},  # as in the course
        # Every cell is laid out, so that the notebook's height is known.
        "notebook-extension/tracker": {"windowingMode": "none"},
    }
    with server([sys.executable, *command], settings) as lab:
        yield lab


@contextmanager
def course_command(*arguments, notebooks=None):
    """The server that `mpnn-course ARGUMENTS` starts, on the course's lessons or on others."""
    program = ["-m", "course_tools"] if notebooks is None else ["-c", _ELSEWHERE, notebooks]
    with server([sys.executable, *program, *arguments, "--no-browser", "--port=0"]) as lab:
        yield lab


@contextmanager
def server(command, settings=None, workspaces=None):
    """A JupyterLab that keeps its files in a temporary folder, or its open tabs in `workspaces`."""
    with tempfile.TemporaryDirectory(prefix="course-lab-") as temporary:
        home = Path(temporary)
        (home / "work").mkdir()
        (home / "config").mkdir()
        exposed = {"LabApp": {"expose_app_in_browser": True}}
        (home / "config" / "jupyter_server_config.json").write_text(json.dumps(exposed))
        write_settings(home / "settings", SETTINGS | (settings or {}))
        environment = os.environ | {
            "MPNN_WORK": str(home / "work"),
            "JUPYTER_CONFIG_DIR": str(home / "config"),
            "JUPYTER_DATA_DIR": str(home / "data"),
            "JUPYTER_RUNTIME_DIR": str(home / "runtime"),
            "JUPYTERLAB_SETTINGS_DIR": str(home / "settings"),
            "JUPYTERLAB_WORKSPACES_DIR": str(workspaces or home / "workspaces"),
            "IPYTHONDIR": str(home / "ipython"),
        }
        log = home / "server.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                command, cwd=home / "work", env=environment, stdout=output, stderr=output
            )
        try:
            address = _wait_for_address(process, home / "runtime", log)
            yield Lab(home / "work", address["url"], address["token"])
        finally:
            process.terminate()
            process.wait(PATIENCE)


def _wait_for_address(process, runtime, log):
    deadline = time.monotonic() + PATIENCE
    while process.poll() is None and time.monotonic() < deadline:
        if any(runtime.glob("*-open.html")):  # written after the .json
            address = json.loads(next(runtime.glob("jpserver-*.json")).read_text())
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", address["port"])) == 0:
                    return address
        time.sleep(0.02)
    raise RuntimeError(f"JupyterLab did not start:\n{log.read_text()}")
