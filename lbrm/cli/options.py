"""The options that several commands share."""

import runpy
from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import Any, TypeAlias

import click
from click.core import ParameterSource

from lbrm._utils.dask_cluster import cluster
from lbrm._utils.errors import InputError, option, within
from lbrm.cli.output import working
from lbrm.core.promise import parse_depth
from lbrm.io.columns.roles import FEATURE_ROLES
from lbrm.io.options import COLUMNS, HIERARCHY, INNER_LABELS, READING, WORDINGS, Options
from lbrm.models import DEFAULT_MODEL, MODELS
from lbrm.studies.goals import TERMS
from lbrm.workflows.read import Source, as_dataset
from lbrm.workflows.sources import as_study, is_saved

Command: TypeAlias = Callable[..., Any]

_OTHER_SPELLINGS = {"normalise": ["--normalize"]}


def _all_of(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _reading_flags(*names: str) -> Callable[[Command], Command]:
    """For these fields of `Options`."""
    flags = []
    for name in names:
        wording, default = WORDINGS[name], getattr(Options, name)
        spellings = ["--" + name.replace("_", "-"), *_OTHER_SPELLINGS.get(name, ())]
        details: dict[str, Any] = {"is_flag": True}
        if wording.value:
            details = {"metavar": wording.value, "multiple": default == ()}
        if name == "calibrate":
            spellings, details = ["--calibrate/--no-calibrate"], {"default": None}
        if name == "inner_labels":
            details = {"type": click.Choice(INNER_LABELS), "default": default, "show_default": True}
        flags.append(click.option(*spellings, help=wording.help, **details))
    return _all_of(*flags)


def terms(*names: str) -> Callable[[Command], Command]:
    """For these terms of a goal."""
    flags = []
    for name in names:
        term = TERMS[name]
        details: dict[str, Any] = {"is_flag": True}
        if term.type is not bool:
            details = {"type": term.type, "default": term.default, "metavar": term.value}
        flag = "--" + name.replace("_", "-")
        flags.append(click.option(flag, help=term.help, show_default=True, **details))
    return _all_of(*flags)


def _load_plugins(_: click.Context, __: click.Parameter, paths: tuple[str, ...]) -> None:
    for path in paths:
        with within(path):
            try:
                runpy.run_path(path, run_name="lbrm_plugin")
            except InputError:
                raise
            except Exception as error:
                raise InputError(f"it failed with {type(error).__name__}: {error}") from None


def _connect(context: click.Context, _: click.Parameter, address: str | None) -> None:
    if address:
        context.with_resource(cluster(address))


as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, not a table.")
seed = click.option("--seed", default=0, show_default=True, help="Decides the split.")
model = click.option(
    "--model", type=click.Choice(list(MODELS)), default=DEFAULT_MODEL, show_default=True
)
alpha = terms("alpha")
prices = terms("price_wrong", "price_review", "prices")
search = click.option(
    "--search",
    type=click.Choice(["exact", "genetic"]),
    default="exact",
    show_default=True,
    help="How LBRM’s λ is found.",
)
plugin = click.option(
    "--plugin",
    type=click.Path(exists=True, dir_okay=False),
    multiple=True,
    expose_value=False,
    callback=_load_plugins,
    help="A Python file that registers a rule of your own.",
)
workers = _all_of(
    click.option("--jobs", default=-1, help="Cores to use; all by default."),
    click.option(
        "--scheduler",
        metavar="ADDRESS",
        expose_value=False,
        callback=_connect,
        help="Work on a Dask cluster.",
    ),
)
text_format = _reading_flags(*READING)
#: What a policy is tuned for, or its fixed parameter.
goal = terms(*TERMS)
without_rows = click.option(
    "--without-rows", is_flag=True, help="Leave out the rows’ ids and values."
)
naming = _all_of(
    click.option("--name", help="What the page calls the study."),
    click.option("--noun", help="What it calls the rows, as in “100 job titles”."),
)
with_rows = click.option(
    "--with-rows",
    is_flag=True,
    help="Put in the ids, values and pictures of held-out rows. A sample’s are always in.",
)
columns = _all_of(
    _reading_flags(*COLUMNS),
    *(
        click.option(f"--{role}", metavar="COL", multiple=True, help=f"Read a column as a {role}.")
        for role in FEATURE_ROLES
    ),
)
hierarchy_file = _reading_flags(*HIERARCHY)


def goal_terms(given: dict[str, Any]) -> dict[str, Any]:
    """Takes the terms of a goal out of a command's options, and keeps those that the user gave."""
    own = {name: given.pop(name) for name in TERMS if name in given}
    if "depth" in own:
        own["depth"] = parse_depth(own["depth"])
    return {name: value for name, value in own.items() if is_given(name)}


def reading(given: dict[str, Any]) -> Options:
    """Takes the reading options out of those that a command was ``given``."""
    roles = {column: role for role in FEATURE_ROLES for column in given.pop(role)}
    own = {each.name: given.pop(each.name) for each in fields(Options) if each.name in given}
    return Options(roles=roles, **own)


def as_given(values: dict[str, Any]) -> dict[str, Any]:
    """Those of a command's options that the user gave, as Python's keywords."""
    given = {name: value for name, value in values.items() if is_given(name)}
    roles = {column: role for role in FEATURE_ROLES for column in given.pop(role, ())}
    return given | ({"roles": roles} if roles else {})


def out(what: str) -> Callable[[Command], Command]:
    return click.option(
        "--out", required=True, type=click.Path(dir_okay=False), help=f"Where to write {what}."
    )


#: How to read labelled rows.
table_flags = _all_of(
    _reading_flags("label", "hierarchy"),
    columns,
    _reading_flags("split", "test", "shares"),
    click.option(
        "--split-like",
        metavar="STUDY",
        help="Keep the rows of an earlier study in their parts.",
    ),
    _reading_flags("probabilities", "logits", "normalise", "calibrate", "answer", "sureness"),
    hierarchy_file,
    _reading_flags("separator", "keep_na", "cut_gaps"),
    text_format,
)


def unread_source(command: Command) -> Command:
    """Adds SOURCE and its options, and hands them to the command as one `Source`."""

    @wraps(command)
    def with_source(source: str, split_like: str | None, **given: Any) -> Any:
        return command(Source(source, reading(given), split_like), **given)

    return click.argument("source")(table_flags(with_source))


def unread_source_or_study(command: Command) -> Command:
    """As `unread_source`, but a saved study is handed over by its path."""

    @wraps(command)
    def with_either(source: Source, **given: Any) -> Any:
        if not is_saved(source.rows):
            return command(source, **given)
        for name in filter(is_given, click.get_current_context().params):
            if name in (*WORDINGS, *FEATURE_ROLES, "split_like", "model"):
                raise InputError(option(name) + " is for a table. A saved study has settled it.")
        return command(source.rows, **given)

    return unread_source(with_either)


def _reading_first(command: Command) -> Command:
    @wraps(command)
    def with_dataset(source: Source | str, **given: Any) -> Any:
        with working(1) as workers:
            found = as_study(source) if is_saved(source) else as_dataset(source, workers.progress)
        return command(found, **given)

    return with_dataset


def source(command: Command) -> Command:
    return unread_source(_reading_first(command))


def is_given(name: str) -> bool:
    return click.get_current_context().get_parameter_source(name) != ParameterSource.DEFAULT
