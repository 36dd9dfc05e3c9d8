"""Start JupyterLab and Chromium, and drive a notebook. The browser tests and tools/gallery.py share this."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import nbformat
import psutil
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).resolve().parents[2]
PATIENCE = 120  # seconds; a busy machine is slow, not wrong
SETTINGS = {
    "@jupyterlab/apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/notebook-extension/tracker": {"windowingMode": "none"},  # cells out of sight are drawn too
    "@jupyterlab/docmanager-extension/plugin": {"autosave": False},
}


class NoChromium(Exception):
    pass


class Server(NamedTuple):
    url: str
    token: str
    folder: Path  # the notebooks are here, and kernels start here


@contextmanager
def start_chromium():
    with sync_playwright() as playwright:
        found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
        path = next(found, playwright.chromium.executable_path)
        if not Path(path).exists():
            raise NoChromium("Chromium is not installed. Put it on PATH, or run `playwright install chromium`.")
        expect.set_options(timeout=30_000)
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


@contextmanager
def start_server(home, with_extension=True):
    """JupyterLab on 127.0.0.1, with all its settings and files under `home` and this interpreter as its kernel."""
    folder, token = home / "notebooks", secrets.token_hex(16)
    folder.mkdir()
    for plugin, values in SETTINGS.items():
        _write_json(home / "settings" / f"{plugin}.jupyterlab-settings", values)
    kernel = {"argv": [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"], "language": "python"}
    _write_json(home / "data/kernels/python3/kernel.json", {**kernel, "display_name": "Python 3"})
    extension = json.loads((ROOT / "learnflow/notebook/saving.json").read_text(encoding="utf-8"))
    extension["ServerApp"]["jpserver_extensions"]["learnflow.notebook.saving"] = with_extension
    _write_json(home / "config/jupyter_server_config.json", extension)  # it goes before what installing has written
    folders = {
        "JUPYTER_CONFIG_DIR": "config",
        "JUPYTER_DATA_DIR": "data",
        "JUPYTER_PATH": "data",
        "JUPYTER_RUNTIME_DIR": "runtime",
        "JUPYTERLAB_SETTINGS_DIR": "settings",
        "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
        "IPYTHONDIR": "ipython",
    }
    environment = os.environ | {name: str(home / part) for name, part in folders.items()}
    command = [
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--expose-app-in-browser"),
        *("--ip=127.0.0.1", "--port=0", f"--ServerApp.root_dir={folder}", "--LabApp.extension_manager=readonly"),
        *("--LabApp.news_url=", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"),
        "--LanguageServerManager.autodetect=False",
    ]
    log = home / "server.log"
    with log.open("wb") as output:
        paths = filter(None, [str(ROOT), os.environ.get("PYTHONPATH")])
        environment |= {"JUPYTER_TOKEN": token, "PYTHONPATH": os.pathsep.join(paths)}
        process = psutil.Popen(command, env=environment, stdout=output, stderr=subprocess.STDOUT)
    try:
        if not (address := listening_address(process, home / "runtime")):
            raise RuntimeError(f"JupyterLab did not start:\n{log.read_text(encoding='utf-8')}")
        yield Server(address, token, folder)
    finally:
        if process.poll() is None:
            kernels = process.children(recursive=True)
            process.terminate()
            for straggler in psutil.wait_procs([process, *kernels], timeout=10)[1]:
                straggler.kill()


def _write_json(path, values):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(values), encoding="utf-8")


def listening_address(process, runtime):
    """The address of a starting Jupyter server, once it takes connections; None if it never does."""
    deadline = time.monotonic() + PATIENCE
    while process.poll() is None and time.monotonic() < deadline:
        for path in runtime.glob("jpserver-*-open.html"):  # written after the file that gives the port
            about = path.with_name(path.name.replace("-open.html", ".json"))
            port = json.loads(about.read_text(encoding="utf-8"))["port"]
            # Jupyter announces its port before it listens there.
            with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
                return f"http://127.0.0.1:{port}"
        time.sleep(0.1)
    return None


class Lab:
    """One browser tab, which shows one notebook at a time. Loading JupyterLab is slow, so the tab is kept."""

    def __init__(self, browser, server):
        self.server, self.opened = server, 0
        self.page = browser.new_page(viewport={"width": 1200, "height": 1400})
        self.page.set_default_timeout(PATIENCE * 1000)
        self.script_errors, self.outside_requests = [], []
        self.page.on("pageerror", self._note_error)
        self.page.on("request", self._note_request)
        self.page.goto(f"{server.url}/lab?token={server.token}")
        self.page.wait_for_function("window.jupyterapp")
        self.page.evaluate("jupyterapp.restored.then(() => jupyterapp.shell.collapseLeft())")

    def _note_error(self, error):
        if "[anywidget] Failed to initialize model" not in str(error):  # it was only slow: see views/base.py
            self.script_errors.append(str(error))

    def _note_request(self, request):
        if not request.url.startswith((self.server.url, "blob:", "data:")):
            self.outside_requests.append(request.url)

    def open(self, *cells, allow_errors=False):
        """Make a notebook of these code cells, run them all in a new kernel, and give the `Notebook`."""
        self.opened += 1
        name = f"notebook-{self.opened}.ipynb"
        document = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
        document.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
        nbformat.write(document, self.server.folder / name)
        notebook = self.open_file(name)
        notebook.run_all(allow_errors)
        return notebook

    def open_file(self, name, beside=False):
        """Open a notebook from `server.folder`. Unless it goes beside the others, close them and stop their kernels."""
        self.page.evaluate(
            """async ([path, beside]) => {
                if (!beside) {
                    for (const widget of [...jupyterapp.shell.widgets("main")]) widget.context && widget.dispose();
                    await jupyterapp.serviceManager.sessions.shutdownAll();
                }
                const options = beside ? {mode: "split-right"} : {};
                window.panel = await jupyterapp.commands.execute("docmanager:open", {path, options});
                await panel.context.ready;
                await panel.sessionContext.ready;
                await panel.sessionContext.session.kernel.info;
            }""",
            [name, beside],
        )
        notebook = Notebook(self.page, self.server.folder / name)
        notebook.set_theme("light")
        return notebook


class Notebook:
    def __init__(self, page, path):
        self.page, self.path = page, path

    def run_all(self, allow_errors=False):
        self.page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => null)")
        outputs = self.page.evaluate("panel.model.toJSON().cells.flatMap(cell => cell.outputs ?? [])")
        errors = ["\n".join(output["traceback"]) for output in outputs if output["output_type"] == "error"]
        assert allow_errors or not errors, errors[0]

    def execute(self, code):
        """Run code in the notebook's kernel, outside any cell."""
        run = "code => panel.sessionContext.session.kernel.requestExecute({code}).done.then(reply => reply.content)"
        reply = self.page.evaluate(run, code)
        assert reply["status"] == "ok", reply

    def output(self, cell):
        """A Playwright locator for all that the cell at this position shows."""
        return self.page.locator(".jp-Notebook .jp-Cell").nth(cell).locator(".jp-OutputArea").first

    def set_theme(self, theme):
        """Switch to "light" or "dark"."""
        name = f"JupyterLab {theme.title()}"
        if self.page.evaluate("document.body.dataset.jpThemeName") != name:
            self.page.evaluate("theme => jupyterapp.commands.execute('apputils:change-theme', {theme})", name)
            self.page.wait_for_function("name => document.body.dataset.jpThemeName === name", arg=name)
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    def screenshot(self, cell, path=None):
        """A PNG of the cell's last output, once it has been drawn."""
        shown = self.output(cell).locator(".jp-OutputArea-output").last
        shown.locator("svg, img, pre, table").first.wait_for()
        return shown.screenshot(path=path)

    def save(self):
        """Save as a student would, and give what the file then holds."""
        self.page.evaluate("panel.context.save()")
        return nbformat.read(self.path, as_version=4)
