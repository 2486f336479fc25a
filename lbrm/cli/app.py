"""``lbrm app``, which is also what a bare ``lbrm`` runs."""

from pathlib import Path

import click

from lbrm.cli import options


@click.command()
@click.argument("study", required=False)
@click.option(
    "--port", type=click.IntRange(1, 65535), help="By default, the first free one from 8501."
)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--workspace",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    help="A folder in which every study and project is saved, and listed for all visitors.",
)
@click.option(
    "--public-name",
    "public_names",
    multiple=True,
    metavar="NAME",
    help="A further name to answer to, such as a reverse proxy’s. It can be repeated.",
)
@click.option(
    "--user-header", metavar="NAME", help="The header in which a proxy names who has signed in."
)
@options.plugin
def app(
    study: str | None,
    port: int | None,
    host: str,
    workspace: Path | None,
    public_names: tuple[str, ...],
    user_header: str | None,
) -> None:
    """Open the app, on a saved STUDY or a project if one is given."""
    from lbrm.app.launch import launch

    launch(study, host, port, workspace, public_names, user_header)
