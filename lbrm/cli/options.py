"""The options that several commands share."""

import runpy
from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import Any, TypeAlias

import click
from click.core import ParameterSource

import lbrm
from lbrm._utils.dask_cluster import cluster
from lbrm._utils.errors import InputError, option, within
from lbrm.cli.output import working
from lbrm.core.promise import parse_depth
from lbrm.io.columns.roles import FEATURE_ROLES
from lbrm.io.options import COLUMNS, HIERARCHY, INNER_LABELS, READING, WORDINGS, Options
from lbrm.models import DEFAULT_MODEL, MODELS
from lbrm.studies.goals import CONFIDENCE
from lbrm.workflows.sources import as_study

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
alpha = click.option(
    "--alpha", default=1.0, show_default=True, help="Weight of wrong answers, from 0 to 2."
)
prices = _all_of(
    click.option("--price-wrong", type=float, help="What a wrong answer costs."),
    click.option(
        "--price-review", type=float, help="What a person costs, for a row with no answer."
    ),
    click.option(
        "--prices", metavar="FILE", help="A table of answer, truth and price that overrules them."
    ),
)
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
goal = _all_of(
    click.option("--rule", default="lbrm", show_default=True, help="A rule’s id, or “best”."),
    alpha,
    prices,
    click.option("--parameter", type=float, help="Fix the rule’s parameter."),
    click.option(
        "--accuracy", type=float, help="Promise this share of answers that are not wrong."
    ),
    click.option("--confidence", default=CONFIDENCE, show_default=True, help="Of that promise."),
    click.option(
        "--depth", metavar="D", help="It is for the rows answered this deep: a level, or “leaf”."
    ),
    click.option("--each-branch", is_flag=True, help="It holds in every top-level branch."),
)
without_rows = click.option(
    "--without-rows", is_flag=True, help="Leave out the rows’ ids and values."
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
    """Takes the options of `goal` out of a command's, and keeps those that the user gave."""
    names = ["rule", "alpha", "parameter", "price_wrong", "price_review", "prices"]
    names += ["accuracy", "confidence", "depth", "each_branch"]
    terms = {name: given.pop(name) for name in names}
    terms["depth"] = parse_depth(terms["depth"])
    return {name: value for name, value in terms.items() if is_given(name)}


def reading(given: dict[str, Any]) -> Options:
    """Takes the reading options out of those that a command was ``given``."""
    roles = {column: role for role in FEATURE_ROLES for column in given.pop(role)}
    own = {each.name: given.pop(each.name) for each in fields(Options) if each.name in given}
    return Options(roles=roles, **own)


def out(what: str) -> Callable[[Command], Command]:
    return click.option(
        "--out", required=True, type=click.Path(dir_okay=False), help=f"Where to write {what}."
    )


def source(command: Command) -> Command:
    """Adds SOURCE and its options, and hands the command the dataset that they describe."""

    @wraps(command)
    def with_dataset(source: str, **given: Any) -> Any:
        options, split_like = reading(given), given.pop("split_like")
        with working(1) as workers:
            dataset = lbrm.read(
                source, split_like=split_like, progress=workers.progress, **vars(options)
            )
        return command(dataset, **given)

    return _all_of(
        click.argument("source"),
        _reading_flags("label", "hierarchy"),
        columns,
        _reading_flags("split", "test", "shares"),
        click.option(
            "--split-like",
            metavar="STUDY",
            help="Keep the rows of an earlier study in their parts.",
        ),
        _reading_flags("probabilities", "logits", "normalise", "calibrate"),
        hierarchy_file,
        _reading_flags("separator", "keep_na", "cut_gaps"),
        text_format,
    )(with_dataset)


def is_given(name: str) -> bool:
    return click.get_current_context().get_parameter_source(name) != ParameterSource.DEFAULT


def source_or_study(command: Command) -> Command:
    """As `source`, but a ``.lbrm`` file is handed over as a study."""
    from_table, for_tables = source(command), {*WORDINGS, *FEATURE_ROLES, "split_like"}

    @wraps(from_table)
    def from_either(source: str, **given: Any) -> Any:
        if not source.lower().endswith(".lbrm"):
            return from_table(source, **given)
        for name in filter(is_given, given):
            if name == "model" or name in for_tables:
                raise InputError(option(name) + " is for a table. A saved study has settled it.")
        own = {name: value for name, value in given.items() if name not in for_tables}
        return command(as_study(source), **own)

    return from_either
