"""`cgtkg ui`: Dagster's UI on one study's history, and a server for that study's reports."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

import yaml

from ...schemas.errors import UserError
from ...schemas.store.artifact import SHAREABLE_FOLDER
from ...schemas.store.files import atomic_write
from ...schemas.store.folder import MARKER, mark_as_output
from ...schemas.store.memory import Memory
from ...schemas.study.input import DatabaseUrl, as_typed
from ..workspace import Workspace
from .history import open_history, write_settings
from .metadata import REPORTS_URL

HOST = "127.0.0.1"
_SHUTDOWN_SECONDS = 5


@contextmanager
def serve_ui(workspace: Workspace, port: int) -> Iterator["subprocess.Popen[bytes]"]:
    """Start Dagster's UI, and give its process once it answers."""
    if not find_spec("dagster_webserver"):
        raise UserError("The UI needs cgtkg's extra 'ui': pip install dagster-webserver")
    try:
        socket.create_server((HOST, port)).close()
    except OSError:
        raise UserError(
            f"Port {port} is in use, perhaps by another study's UI. Choose one with --port."
        ) from None
    # Opened once first, or three processes would race to create its tables.
    with open_history(workspace.output):
        home = write_settings(workspace.output)
    location = {"module_name": "cgtkg.assets.definitions", "location_name": workspace.study.name}
    with atomic_write(home / "workspace.yaml") as draft:
        draft.write_text(yaml.safe_dump({"load_from": [{"python_module": location}]}), encoding="utf-8")
    options = ["--host", HOST, "--port", str(port), "--workspace", "workspace.yaml", "--log-level", "error"]
    # Dagster would never stop if it inherited an ignored Ctrl-C, as a background job has.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with serve_reports(workspace.output / SHAREABLE_FOLDER) as url:
        dagster = subprocess.Popen(
            [
                sys.executable,
                "-W",
                "ignore",
                "-m",
                "dagster",
                "dev",
                *options,
                "--code-server-log-level",
                "error",
            ],
            cwd=home,
            env=_environment(workspace) | {"DAGSTER_HOME": str(home), REPORTS_URL: url},
            umask=0o077,
        )
        try:
            _wait_for(dagster, port)
            yield dagster
        finally:
            # Ctrl-C has reached Dagster too, and a second signal would cut its shutdown short.
            with suppress(subprocess.TimeoutExpired):
                dagster.wait(_SHUTDOWN_SECONDS)
            dagster.terminate()
            dagster.wait()


@contextmanager
def serve_reports(folder: Path) -> Iterator[str]:
    """Serve that folder and nothing else, on a free port of this machine. Gives its address."""
    import uvicorn
    from starlette.applications import Starlette
    from starlette.middleware.trustedhost import TrustedHostMiddleware
    from starlette.responses import PlainTextResponse
    from starlette.staticfiles import StaticFiles

    class Reports(StaticFiles):
        async def check_config(self) -> None:
            """The folder may be made only after the server starts."""

    missing = PlainTextResponse("There is no such report. Materialise its asset first.", 404)
    app = Starlette(exception_handlers={404: lambda request, error: missing})
    app.mount("/", Reports(directory=folder, check_dir=False))
    # A web page elsewhere could otherwise point a name of its own at this address, and read the reports.
    guarded_app = TrustedHostMiddleware(app, allowed_hosts=[HOST, "localhost"])
    headers = [("Cache-Control", "no-store")]
    server = uvicorn.Server(uvicorn.Config(guarded_app, log_config=None, access_log=False, headers=headers))
    with socket.create_server((HOST, 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://{HOST}:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def _environment(workspace: Workspace) -> dict[str, str]:
    """Name the folder alone where it remembers this very request, so that a click follows later commands."""
    unset = ("CGTKG_STUDY", "CGTKG_INPUT", "DAGSTER_MODULE_NAME")
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    if not (workspace.output / MARKER).exists():
        # Else study.json would make it a stranger's folder, which can hold no history and no run.
        mark_as_output(workspace.output)
    workspace.remember_if_first()
    memory, request = Memory.read(workspace.output), workspace.request
    # The folder remembers no password, so Dagster's processes get it in their environment.
    has_password = isinstance(request.input, DatabaseUrl) and request.input.has_password
    if has_password or not (memory and request.is_like(memory.request)):
        environment |= {
            "CGTKG_STUDY": request.study_name,
            "CGTKG_INPUT": as_typed(request.input) if request.input else "",
        }
    # The sensor reads new records whole, which may take more than the minute that Dagster allows.
    environment.setdefault("DAGSTER_SENSOR_GRPC_TIMEOUT_SECONDS", "3600")
    return environment | {"CGTKG_OUTPUT": str(workspace.output)}


def _wait_for(dagster: "subprocess.Popen[bytes]", port: int) -> None:
    while dagster.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex((HOST, port)) == 0:
                return
        time.sleep(0.2)
    raise UserError("Dagster's UI did not start. Its own message is above.")
