"""Starting the server."""

import json
import sys
import threading
from collections.abc import Sequence
from pathlib import Path

import click

from lbrm._utils.errors import InputError
from lbrm.app.state import sample_cache, workspace
from lbrm.io.samples import HOME, SAMPLES
from lbrm.models import DEFAULT_MODEL
from lbrm.project.project import Project, is_project
from lbrm.workflows.sources import as_study


def launch(
    start: str | None,
    host: str,
    port: int | None,
    folder: Path | None = None,
    public_names: Sequence[str] = (),
    user_header: str | None = None,
) -> None:
    """In this process, so that a study and rules loaded with ``--plugin`` reach the pages."""
    if start and is_project(start):
        workspace.opening_project = Project.open(start).folder
    elif start:
        workspace.opening_study = as_study(start)
    try:
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: it cannot be made: {error.strerror}.") from None
    workspace.folder = folder
    if not (
        workspace.opening_study or workspace.opening_project
    ):  # trains while Streamlit starts and the browser loads
        sample_cache.sample_job(SAMPLES[0], DEFAULT_MODEL, threading.main_thread())
    from streamlit.web import cli

    from lbrm.app.server import public_origin

    flags = [f"--server.address={host}", f"--browser.serverAddress={host}"]
    flags += [f"--server.corsAllowedOrigins={public_origin(name)}" for name in public_names]
    if user_header:
        flags.append(f"--server.trustedUserHeaders={json.dumps({user_header: 'name'})}")
    if port is not None:
        flags.append(f"--server.port={port}")
    if sys.stdout.isatty():  # someone is there to see a browser open
        flags += ["--server.headless=false", "--server.showEmailPrompt=false"]
    try:
        cli.main(["run", str(HOME / "app.py"), *flags], "streamlit", standalone_mode=False)
    except click.Abort:  # Ctrl-C is how a server ends
        return
    except OSError as error:
        raise InputError(f"the app cannot listen on {host}: {error.strerror}.") from None
