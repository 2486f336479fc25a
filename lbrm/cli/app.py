"""``lbrm app``, which is also what a bare ``lbrm`` runs."""

from pathlib import Path

import click

from lbrm.cli import options
from lbrm.workflows.sources import as_study


@click.command()
@click.argument("study", required=False)
@click.option(
    "--port", type=click.IntRange(1, 65535), help="By default, the first free one from 8501."
)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--workspace",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    help="A folder in which every study is saved, and listed for all visitors.",
)
@click.option(
    "--public-name",
    "public_names",
    multiple=True,
    metavar="NAME",
    help="A further name to answer to, such as a reverse proxy’s. It can be repeated.",
)
@options.plugin
def app(
    study: str | None,
    port: int | None,
    host: str,
    workspace: Path | None,
    public_names: tuple[str, ...],
) -> None:
    """Open the app, on a saved STUDY if one is given."""
    from lbrm.app.launch import launch

    launch(None if study is None else as_study(study), host, port, workspace, public_names)
