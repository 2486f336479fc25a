"""A project's coding index: example texts with their classes. They train, and never judge."""

import hashlib
import re
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from lbrm import models
from lbrm._utils.errors import InputError, count, option, quote, quote_all, within
from lbrm._utils.parallel import Workers
from lbrm.core.hierarchy import ROOT
from lbrm.core.policy import Policy
from lbrm.core.rules import find_rule
from lbrm.dataset.dataset import Dataset
from lbrm.io.cells import as_text, fold, map_distinct, tidy
from lbrm.io.columns.embedded import add_embeddings
from lbrm.io.columns.features import read_features
from lbrm.io.labels.lookup import NodeLookup
from lbrm.io.options import Options
from lbrm.io.tables.formats import read_table
from lbrm.io.tables.table import Table, from_frame
from lbrm.project.database import now
from lbrm.project.project import Project
from lbrm.studies.predictor import Predictor
from lbrm.studies.queue_keys import INDEX, KEY, Key
from lbrm.studies.training import with_index
from lbrm.workflows.review import beginning

_TRIED_ROWS = 300
_WORD = re.compile(r"\w+")
_SEVERAL = re.compile(r"\s*[;|,]\s*")
#: Before any row can tune a policy, it gives the deepest class that is at least this likely.
_SURE = 0.9


def store_index(project: Project, source: Any, notes: list[str]) -> None:
    """It takes the place of any earlier one."""
    classes, study = project.classifications.present, project.study()
    if study and (
        study.dataset.imported or study.spec.picture or not study.dataset.features.words.shape[1]
    ):
        raise InputError("an index holds texts, and this project’s model does not learn from any.")
    table = read_table(source)
    with within(table.name):
        codes, texts = _columns(table, classes.lookup)
        cells = classes.lookup.texts(table, codes), map_distinct(as_text(table.column(texts)), tidy)
        paths = {code: _paths(code, classes.lookup) for code in cells[0].unique() if code}
        if unknown := [code for code, found in paths.items() if not found]:
            raise InputError(
                f"the hierarchy lacks {count(len(unknown), 'code')} of the column {quote(codes)}: "
                f"{quote_all(unknown)}. Correct those, or remove their entries."
            )
    pairs = zip(*cells, strict=True)
    entries = dict.fromkeys((text, x) for code, text in pairs if code and text for x in paths[code])
    project.replace_index(
        {"header": texts, "entries": len(entries), "given_at": now()},
        ((text, classes.number, path) for text, path in entries),
    )
    notes.append(
        f"The index has {count(len(entries), 'entry', 'entries')}: the texts in {quote(texts)}, "
        f"with the classes in {quote(codes)}."
    )


def _columns(table: Table, lookup: NodeLookup) -> tuple[str, str]:
    """That of the codes, and that of the texts. Others may give a code's title, or its group."""
    some = table.frame.iloc[:: max(1, len(table) // _TRIED_ROWS)].apply(as_text)

    def level(cell: str) -> float:
        found = lookup.candidates(cell) if cell else []
        return lookup.hierarchy.levels[found].max() if found else np.nan

    levels, letters = some.map(level), some.map(lambda cell: sum(map(str.isalpha, cell))).mean()
    if of_classes := [name for name in some if levels[name].notna().mean() > 0.5]:
        codes = max(of_classes, key=lambda name: (round(levels[name].mean()), -letters[name]))
        if others := [name for name in some if name != codes and letters[name] > 1]:
            return codes, max(others, key=lambda name: some[name].nunique() * letters[name] ** 0.5)
    raise InputError("an index needs a column of texts, and one with their classes’ codes.")


def _paths(code: str, lookup: NodeLookup) -> list[str]:
    """A cell may list several. It has none, if any is unknown."""
    nodes = [
        lookup.node([x]) for x in ([code] if lookup.candidates(code) else _SEVERAL.split(code))
    ]
    return [] if None in nodes else lookup.hierarchy.answer_paths[nodes].tolist()


def has_index(project: Project) -> bool:
    return bool(project.database.value("SELECT 1 FROM index_entries LIMIT 1"))


def entries(project: Project) -> pd.DataFrame:
    """Each one's ``text``, the ``path`` of its class as far as that is known, and its ``key``."""
    path_now, listed = lru_cache(None)(project.classifications.path_now), []
    for text, number, path in project.database.rows("SELECT * FROM index_entries"):
        source = hashlib.sha256(f"{number} {path}\n{text}".encode()).hexdigest()[:16]
        listed.append((text, path_now(path, number), str(Key(INDEX, False, 0, source, 0))))
    found = pd.DataFrame(listed, columns=["text", "path", "key"], dtype="str")
    root = project.classifications.present.hierarchy.paths[ROOT]
    return found[found["path"] != root].reset_index(drop=True)


def index_column(project: Project, words: pd.DataFrame) -> str:
    """Of some rows' columns of words: that named like the index's, or else the likest to it."""
    if not words.shape[1]:
        raise InputError(
            "the project has an index, and no column of these rows holds texts to compare with it. "
            "Mark one with " + option("roles", "text") + "."
        )
    header = fold(project.setting("index")["header"])
    if named := [name for name in words if fold(name) == header or words.shape[1] == 1]:
        return str(named[0])
    texts = project.database.rows("SELECT text FROM index_entries")
    known = {word for (text,) in texts for word in _WORD.findall(fold(text))}

    def likeness(name: str) -> float:
        own = _WORD.findall(fold(" ".join(as_text(words[name].head(_TRIED_ROWS)))))
        return sum(word in known for word in own) / max(len(own), 1)

    return str(max(words, key=likeness))


def entry_rows(project: Project, some: pd.DataFrame, like: Dataset, workers: Workers) -> Dataset:
    """Some `entries` as rows of a study. They are blank in its other columns."""
    spec, tree = like.spec, like.hierarchy
    assert spec
    cells = dict.fromkeys(spec.given_columns, "") | {
        index_column(project, like.features.words): some["text"].to_numpy()
    }
    table = add_embeddings(from_frame("the index", pd.DataFrame(cells)), spec.embedded, workers)
    nodes = dict(zip(tree.paths, tree.label_nodes.tolist(), strict=True))
    return Dataset(
        tree,
        some["path"].map(nodes).to_numpy(int),
        read_features(table, spec, None, []),
        pd.DataFrame({KEY: some["key"].to_numpy()}, dtype="str"),
    )


def predictor_for(project: Project, table: Table, workers: Workers) -> Predictor | None:
    """The present round's. Before the first, one that has learned the index alone, if any."""
    if study := project.study():
        return study.predictor(study.policy or study.choose())
    if not has_index(project):
        return None
    start, listed = project.beginning, entries(project)
    column = index_column(project, beginning.word_columns(project, table))
    wanted = column, start.classes, listed["key"].tolist()
    if not project.index_model or project.index_model[0] != wanted:
        project.index_model = wanted, _learned(project, listed, column, workers)
    return project.index_model[1]


def _learned(project: Project, listed: pd.DataFrame, column: str, workers: Workers) -> Predictor:
    start = project.beginning
    table = from_frame("the index", listed[["text"]].set_axis([column], axis=1))
    options = Options(roles={column: "text"}, encoder=start.options.encoder)
    nodes = listed["path"].map(project.classifications.present.nodes).to_numpy(int)
    data = beginning.first_dataset([table], nodes, start.classes, options, workers)
    keys = listed["key"].to_numpy()[data.extras[KEY].astype(int)]
    data = replace(data, extras=data.extras.assign(**{KEY: keys}))
    recipe, seed = start.training.get("model", models.DEFAULT_MODEL), start.training.get("seed", 0)
    model = with_index(models.train(recipe, data, seed, workers), data)
    assert data.spec
    return Predictor(data.hierarchy, data.spec, model, Policy(find_rule("climbing"), _SURE))
