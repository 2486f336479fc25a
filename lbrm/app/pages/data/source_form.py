"""The Data page's form: from an upload or a sample, through the columns' roles, to a dataset."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

import streamlit as st

from lbrm._utils.errors import InputError, count, quote_all
from lbrm._utils.parallel import Workers
from lbrm.app.shared import show, waiting, widgets
from lbrm.app.shared.session import tab
from lbrm.app.shared.widgets import Binding, entry
from lbrm.app.shared.wording import CONTROLS
from lbrm.app.state import encoders
from lbrm.app.state.jobs import Task
from lbrm.dataset.dataset import Dataset
from lbrm.encoders.weights import TEXT_ENCODER
from lbrm.io.columns.log_proposal import LogProposal, propose_log
from lbrm.io.columns.proposal import Proposal, propose
from lbrm.io.columns.roles import FEATURE_ROLES, propose_role
from lbrm.io.files import File
from lbrm.io.layouts import HIERARCHY_LAYOUTS, LABEL_LAYOUTS
from lbrm.io.options import INNER_LABELS, Options
from lbrm.io.samples import SAMPLES, sample_card, sample_source
from lbrm.io.source import read_dataset
from lbrm.io.tables.formats import read_table
from lbrm.io.tables.table import Table

_SHOWN_ROLES = 24
_ROLES = ("id", *FEATURE_ROLES, "ignored")
_LOG = "log"
_OUTPUTS = {
    "": "Features to learn from",
    **{name: CONTROLS[name] for name in ("probabilities", "logits", "normalise")},
    _LOG: "A language model’s log",
}
_CALIBRATE = {"Where it clearly helps": None, "Always": True, "Never": False}


def _option(name: str, default: Any) -> Binding:
    return entry(tab().data_form.options, name, default, "read")


def _text_options(typed: dict[str, Any], **hints: str) -> dict[str, Any]:
    """``typed`` belongs to the file or the form that they must not outlast."""
    boxes = {name: entry(typed, name, "", "read") for name in hints}
    return {
        name: widgets.text(CONTROLS[name], boxes[name], placeholder=hint) or None
        for name, hint in hints.items()
    }


def files() -> tuple[File | None, File | None, str | None]:
    """The table, the hierarchy's file, and the sample that stands in for a table."""
    left, middle, right = st.columns([3, 3, 1])
    with left:
        words = "A table (CSV, Excel, Parquet, JSON Lines, …), a zip of pictures, or a .lbrm study"
        file = show.upload(words, "table file")
    with middle:
        words = "Hierarchy file, if the labels do not give it (table, JSON, XML, SKOS, outline, …)"
        hierarchy = show.upload(words, "hierarchy file")
    with right:
        bound = widgets.field(tab().data_form, "sample")
        sample = None if file else widgets.select("Or a sample", SAMPLES, bound)
    return file, hierarchy, sample


def file_options() -> Options:
    with st.expander("A file of test rows, and reading options"):
        test = show.upload("Test rows, if they are a table of their own", "test file")
        with st.container(horizontal=True):
            texts = _text_options(
                tab().uploads["table file"].options,
                decimal=". or ,",
                encoding="such as cp1250",
                sheet="the workbook’s main one",
                picture="of a table in the zip",
            )
    show.options_in_force(tab().uploads["table file"])
    if test:  # it outlasts the table that it was given for, so it must not be out of sight
        st.info(show.plain(f"The test rows come from {test.name}. It can be removed just above."))
    return Options(test=test, **texts)


def layout_options(given: Options, table_file: File | None) -> Options:
    """The controls that overrule how the hierarchy is read."""
    options = tab().data_form.options
    holder = tab().uploads["hierarchy file" if given.hierarchy else "table file"]
    has_own_layout = given.hierarchy or (table_file and holder.options.get("hierarchy_sheet"))
    layouts = HIERARCHY_LAYOUTS if has_own_layout else LABEL_LAYOUTS
    titles = {"": "Recognise it"} | {each.name: f"{each.name}: {each.title}" for each in layouts}
    bound = entry(holder.options if has_own_layout else options, "layout", "", "read")
    layout = widgets.select(CONTROLS["layout"], titles, bound)
    with st.expander("More on labels and the hierarchy"):
        with st.container(horizontal=True):
            texts = _text_options(options, separator="or: none")
            texts |= _text_options(holder.options, hierarchy_sheet="of a workbook")
        if layouts is HIERARCHY_LAYOUTS:
            with st.container(horizontal=True):
                hint = "header or number"
                texts |= _text_options(
                    holder.options, code_column=hint, parent_column=hint, name_column=hint
                )
        flags: dict[str, Any] = {
            name: widgets.switch(CONTROLS[name], _option(name, False))
            for name in ("keep_na", "cut_gaps")
        }
        flags["inner_labels"] = widgets.radio(
            CONTROLS["inner_labels"],
            INNER_LABELS,
            _option("inner_labels", INNER_LABELS[0]),
            captions=["It is not known further.", "It is this class, but none of its children."],
        )
    if given.hierarchy:
        show.options_in_force(holder)
    hierarchy = given.hierarchy or (table_file if texts["hierarchy_sheet"] else None)
    return replace(given, hierarchy=hierarchy, layout=layout or None, **texts | flags)


def sample_table(sample: str) -> tuple[Table, Options]:
    path, options = sample_source(sample)
    return uploaded_table(path, options), options


def uploaded_table(file: File | Path, options: Options) -> Table:
    with st.spinner("Reading the table…"):
        key = (file, options.encoding, options.sheet, (options.picture,) if options.picture else ())
        return tab().memo("table", key, lambda: read_table(*key))


def _proposed(table: Table) -> tuple[Proposal, LogProposal | None, dict[str, str]]:
    proposal = propose(table)
    if log := propose_log(table, proposal):
        proposal = replace(proposal, label=log.label, output=_LOG)
    return proposal, log, {name: propose_role(table, name)[0] for name in table.columns}


def _choice(name: str, default: Any) -> Binding:
    return entry(tab().data_form.choices, name, default, "columns")


def choose_roles(table: Table, given: Options) -> Options:
    tab().data_form.apply_to(table.columns)
    if table.options:
        by_folder = (
            "Top folders give the split, and those below"
            if table.options.get("split")
            else "The folders give"
        )
        show.hint(f"{by_folder} the hierarchy. Each picture is a row.")
        return _with_encoder(given, has_text=False)
    proposal, log, proposed = tab().memo("roles", table, lambda: _proposed(table))
    first, second, third, fourth = st.columns([3, 2, 2, 2], vertical_alignment="bottom")
    with first:
        words = f"{CONTROLS['label']}: one column, or one for each level from the top down"
        label = widgets.several(
            words, table.columns, _choice("label", given.label or proposal.label)
        )
    with second:
        splits = {"": "By the test file" if given.test else "At random"}
        splits |= {name: f"As the column {name} says" for name in table.frame.columns}
        split = widgets.select("Split", splits, _choice("split", proposal.split or ""))
    with third:
        output = widgets.select(
            "The other columns hold", _OUTPUTS, _choice("output", proposal.output)
        )
    with fourth:
        groups = {"": "None: each row stands alone"} | {
            name: name for name in table.frame.columns if name not in label
        }
        words = f"{CONTROLS['group']}, whose rows stay in one part"
        group = widgets.select(words, groups, _choice("group", ""))
    named_above = (*label, split, group, given.picture, table.picture)
    others = {name: role for name, role in proposed.items() if name not in named_above}
    if output == _LOG:
        options = _with_log(given, others, log)
    else:
        outputs = _scores_options(output) if output else {}
        options = replace(_with_roles(given, others, proposal.ignore if output else ()), **outputs)
    if not label:
        raise InputError("choose the column that holds the labels.")
    return replace(options, label=tuple(label), split=split or None, group=group or None)


def _scores_options(output: str) -> dict[str, Any]:
    when = widgets.radio(
        CONTROLS["calibrate"],
        list(_CALIBRATE),
        _choice("calibrate", next(iter(_CALIBRATE))),
        horizontal=True,
        help="Makes the scores as sure as their answers deserve, by one temperature. It is "
        "fitted on some validation rows, which then tune nothing else.",
    )
    return {output: True, "calibrate": _CALIBRATE[when]}


def _with_log(given: Options, others: dict[str, str], log: LogProposal | None) -> Options:
    """``others`` are the proposed roles of the columns that no other control names."""
    first, second, third = st.columns([3, 4, 2], vertical_alignment="bottom")
    with first:
        words = f"{CONTROLS['answer']}: one column, or one for each sample or level"
        answer = widgets.several(words, list(others), _choice("answer", log.answer if log else ()))
    with second:
        words = f"{CONTROLS['sureness']}, if it is stated: words, numbers or log-probabilities"
        stated = _choice("sureness", log.sureness if log else ())
        sureness = widgets.several(words, list(others), stated)
    with third:
        free = [name for name in others if name not in (*answer, *sureness)]
        usual = next((name for name in free if others[name] == "id"), "")
        ids = {name: name for name in free} if usual else {"": "None"} | {n: n for n in free}
        words = f"{CONTROLS['id']}, by which two logs are compared"
        id_column = widgets.select(words, ids, _choice("id", usual))
    if not answer:
        raise InputError("choose the column that holds the language model’s answers.")
    return replace(given, answer=tuple(answer), sureness=tuple(sureness), id=id_column or None)


def choose_roles_without_labels(table: Table, given: Options) -> Options:
    tab().data_form.apply_to(table.columns)
    if table.options:
        return _with_encoder(given, has_text=False)
    *_, proposed = tab().memo("roles", table, lambda: _proposed(table))
    pictures = (given.picture, table.picture)
    return _with_roles(given, {n: role for n, role in proposed.items() if n not in pictures}, ())


def _with_roles(given: Options, others: dict[str, str], ignored: Collection[str]) -> Options:
    """``others`` are the proposed roles of the columns that no other control names."""
    defaults = dict(others)
    if given.id in others:
        defaults[given.id] = "id"
    defaults |= {name: "ignored" for name in others if name in ignored}
    picked = _role_boxes(defaults)
    chosen = defaults | picked
    ids = [name for name, role in chosen.items() if role == "id"]
    # A role that is left as proposed is not passed on, so that the reader's notes say why.
    changed = {name: role for name, role in chosen.items() if role != others[name]}
    if len(named := [name for name in ids if name in changed]) > 1:
        raise InputError(
            f"only one column can be the id, not {quote_all(named)}. Ignore the others."
        )
    return replace(
        _with_encoder(given, "text" in chosen.values()),
        id=next(iter(named), None),
        ignore=tuple(name for name, role in changed.items() if role == "ignored"),
        roles={name: role for name, role in picked.items() if role in FEATURE_ROLES},
    )


def _with_encoder(given: Options, has_text: bool) -> Options:
    names = [TEXT_ENCODER, *encoders.added()] if has_text else encoders.added()
    if given.encoder or not names:
        return given
    titles = {"": "None for texts; the usual one for pictures"} | {name: name for name in names}
    words = f"{CONTROLS['encoder']}: a pretrained model, which is downloaded on first use"
    return replace(given, encoder=widgets.select(words, titles, _option("encoder", "")) or None)


def _role_boxes(defaults: dict[str, str]) -> dict[str, str]:
    """The roles that the user has picked."""
    form, shown = tab().data_form, list(defaults)
    defaults = {
        name: "ignored" if name in form.left_out and role in FEATURE_ROLES else role
        for name, role in defaults.items()
    }
    if len(shown) > _SHOWN_ROLES:
        shown = [n for n in shown if defaults[n] != "number" or n in form.left_out][:_SHOWN_ROLES]
        rest = [name for name in defaults if name not in shown]
        numbers = sum(defaults[name] == "number" for name in rest)
        label = (
            f"{count(len(rest), 'column')} not shown, {numbers:,} of them numbers. Pick any whose "
            "role should change"
        )
        shown += widgets.several(label, rest, _choice("more", []))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for name in shown:
            bound = entry(form.roles, name, defaults[name], "role")
            widgets.select(show.plain(name), _ROLES, bound, width=140)
    return {name: form.roles[name] for name in shown if name in form.roles}


def show_left_out(dataset: Dataset, options: Options) -> None:
    """Only reading finds a column that gives the label away, and its box is drawn before that."""
    form = tab().data_form
    left_out = frozenset(dataset.extras) - {*options.ignore, options.id, options.group}
    left_out |= form.left_out & set(form.roles)  # so that its box stays among those shown
    if left_out != form.left_out:
        form.left_out = left_out
        st.rerun()


def dataset_of(table: Table, options: Options, sample: str | None) -> Dataset:
    def read(workers: Workers) -> Dataset:
        workers.report(0, "Reading the labels and columns")
        dataset = read_dataset(table, options, workers)
        return replace(dataset, card=sample_card(sample)) if sample else dataset

    key = (table, *(vars(options) | {"roles": tuple(options.roles.items())}).values())
    task: Task[Dataset] = tab().memo("dataset", key, Task)
    return waiting.needed(task, "dataset", read)
