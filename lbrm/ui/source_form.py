"""The Data page's form: from an upload or a sample, through the columns' roles, to a dataset."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import streamlit as st

from lbrm.base.errors import InputError, count, quote_all
from lbrm.data.dataset import Dataset
from lbrm.reading.files import File
from lbrm.reading.roles import FEATURE_ROLES, propose_role, propose_roles
from lbrm.reading.samples import sample_card, sample_source
from lbrm.reading.source import Options, read_dataset
from lbrm.reading.tables.formats import read_table
from lbrm.reading.tables.table import Table
from lbrm.ui import show
from lbrm.ui.session import session

_SHOWN_ROLES = 24
_KINDS: dict[str, dict[str, Any]] = {
    "Features to learn from": {},
    "A model’s probabilities": {"probabilities": True},
    "A model’s logits": {"logits": True},
}
_KEPT: dict[str, Any] = {"persist_state": "session"}


def more_files_and_options() -> Options:
    with st.expander("A hierarchy file, a file of test rows, and reading options"):
        left, right = st.columns(2)
        with left:
            hierarchy = show.upload(
                "Hierarchy, if the labels do not give it: an edge list, JSON, an outline, Newick "
                "or OBO",
                "hierarchy file",
            )
        with right:
            test = show.upload("Test rows, if they are a table of their own", "test file")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            texts: dict[str, Any] = {
                name: st.text_input(label, key=name, placeholder=hint, **_KEPT) or None
                for name, label, hint in (
                    ("separator", "Path separator", "found by itself; or: none"),
                    ("decimal", "Decimal mark", ". or ,"),
                    ("encoding", "Encoding", "such as cp1250"),
                    ("sheet", "Sheet", "the workbook’s main one"),
                )
            }
            keep_na = st.checkbox("A trailing NA is a class", key="keep_na", **_KEPT)
    for file, what in ((hierarchy, "hierarchy comes"), (test, "test rows come")):
        if file:  # it outlasts the table that it was given for, so it must not be out of sight
            st.info(
                show.plain(f"The {what} from {file.name}. It can be removed in the section above.")
            )
    return Options(hierarchy=hierarchy, test=test, keep_na=keep_na, **texts)


def sample_table(sample: str) -> tuple[Table, Options]:
    path, options = sample_source(sample)
    return uploaded_table(path, options), options


def uploaded_table(file: File | Path, options: Options) -> Table:
    with st.spinner("Reading the table…"):
        key = (file, options.encoding, options.sheet)
        return session().memo(
            "table", key, lambda: read_table(file, options.encoding, options.sheet)
        )


def choose_roles(table: Table, given: Options) -> Options:
    """Widgets are keyed by the table's name and columns, so a mended file keeps its roles."""
    prefix = f"{hash((table.name, *table.columns))} "
    proposed = dict(session().memo("roles", table, lambda: propose_roles(table)))
    with_role = {
        role: [name for name in proposed if proposed[name] == role] for role in ("label", "split")
    }
    for name in (*with_role["label"], *with_role["split"]):
        proposed[name] = table.roles.get(name) or propose_role(name, table.frame[name])[0]
    first, second, third = st.columns([3, 2, 2])
    label = first.multiselect(
        "Label: one column, or one for each level from the top down",
        table.columns,
        list(given.label) or with_role["label"],
        key=prefix + "label",
        select_all=False,
        **_KEPT,
    )
    splits = [None, *table.frame.columns]
    split = second.selectbox(
        "Split",
        splits,
        splits.index(next(iter(with_role["split"]), None)),
        lambda name: (
            f"As the column {name} says"
            if name
            else "By the test file"
            if given.test
            else "At random: 64 / 16 / 20"
        ),
        key=prefix + "split",
        **_KEPT,
    )
    kind = third.selectbox("The other columns hold", _KINDS, key=prefix + "kind", **_KEPT)
    others = {
        name: proposed.get(name, "number") for name in table.columns if name not in (*label, split)
    }
    defaults = others | ({given.id: "id"} if given.id in others else {})
    if _KINDS[kind]:
        defaults = {
            name: "ignored" if role in ("category", "text") else role
            for name, role in defaults.items()
        }
    chosen = defaults | _role_boxes(defaults, prefix + kind)
    ids = [name for name, role in chosen.items() if role == "id"]
    if not label:
        raise InputError("choose the column that holds the labels.")
    if len(ids) > 1:
        raise InputError(f"only one column can be the id, not {quote_all(ids)}. Ignore the others.")
    # A role that is left as proposed is not passed on, so that the reader's notes say why.
    changed = {name: role for name, role in chosen.items() if role != others[name]}
    return replace(
        given,
        label=tuple(label),
        split=split,
        id=next(iter(ids), None),
        ignore=tuple(
            name
            for name, role in chosen.items()
            if role == "ignored" and (name in changed or _KINDS[kind])
        ),
        roles={name: role for name, role in changed.items() if role in FEATURE_ROLES},
        **_KINDS[kind],
    )


def _role_boxes(defaults: dict[str, str], prefix: str) -> dict[str, str]:
    shown = list(defaults)
    if len(shown) > _SHOWN_ROLES:
        shown = [name for name in shown if defaults[name] != "number"][:_SHOWN_ROLES]
        rest = [name for name in defaults if name not in shown]
        numbers = sum(defaults[name] == "number" for name in rest)
        label = (
            f"{count(len(rest), 'column')} not shown, {numbers:,} of them numbers. Pick any whose "
            "role should change"
        )
        shown += st.multiselect(label, rest, key=prefix + "more", select_all=False, **_KEPT)
    roles = ("id", *FEATURE_ROLES, "ignored")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        return {
            name: st.selectbox(
                show.plain(name),
                roles,
                roles.index(defaults[name]),
                key=f"{prefix} role {name}",
                width=140,
                **_KEPT,
            )
            for name in shown
        }


def dataset_of(table: Table, options: Options, sample: str | None) -> Dataset:
    def read() -> Dataset:
        dataset = read_dataset(table, options)
        return replace(dataset, card=sample_card(sample)) if sample else dataset

    key = (table, *(vars(options) | {"roles": tuple(options.roles.items())}).values())
    with st.spinner("Reading the labels and columns…"):
        return session().memo("dataset", key, read)
