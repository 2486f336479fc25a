"""The program, with every command that a module of this package defines."""

import pkgutil
from importlib import import_module
from typing import Any

import click

from lbrm import cli
from lbrm._utils.version import VERSION
from lbrm.cli import stop
from lbrm.workflows.sources import is_saved


class _AppByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        first = args[0] if args else "-"
        is_own = first in (*self.commands, "-h", "--help", "--version")
        # A name with a dot is no command, and the app says what is wrong with that file.
        for_app = not is_own and (first.startswith("-") or is_saved(first) or "." in first)
        return super().parse_args(ctx, ["app", *args] if for_app else args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:  # click would turn it into "Aborted!", and wait for threads
            stop()


@click.group(cls=_AppByDefault, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION)
def lbrm() -> None:
    """See, tune and ship a hierarchical classifier that knows when to stop.

    With no command, it opens the app (see “lbrm app --help”). A SOURCE is a table, a folder
    or zip of pictures, or a sample: foods, diagnoses, things, bacteria, clothes or drawings.
    """


def program() -> click.Group:
    for module in pkgutil.iter_modules(cli.__path__):
        for value in vars(import_module(f"{cli.__name__}.{module.name}")).values():
            if isinstance(value, click.Command) and value is not lbrm:
                lbrm.add_command(value)
    return lbrm
