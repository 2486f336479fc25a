"""Starting the server."""

import sys
import threading
from collections.abc import Sequence
from pathlib import Path

import click

from lbrm._utils.errors import InputError
from lbrm.app.state import sample_cache, workspace
from lbrm.io.samples import HOME, SAMPLES
from lbrm.models import DEFAULT_MODEL
from lbrm.studies.study import Study


def launch(
    study: Study | None,
    host: str,
    port: int | None,
    folder: Path | None = None,
    public_names: Sequence[str] = (),
) -> None:
    """In this process, so that a study and rules loaded with ``--plugin`` reach the pages."""
    try:
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: it cannot be made: {error.strerror}.") from None
    workspace.opening_study, workspace.folder = study, folder
    if study is None:  # trains while Streamlit starts and the browser loads
        sample_cache.sample_job(SAMPLES[0], DEFAULT_MODEL, threading.main_thread())
    from streamlit.web import cli

    from lbrm.app.server import public_origin

    flags = [f"--server.address={host}", f"--browser.serverAddress={host}"]
    flags += [f"--server.corsAllowedOrigins={public_origin(name)}" for name in public_names]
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
