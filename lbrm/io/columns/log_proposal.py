"""Proposing the columns of a language model's log, before any hierarchy is known."""

import math
import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from lbrm.io.cells import BLANKS, as_text, cell_text, fold
from lbrm.io.columns.log_cells import SAYS_SURENESS, SAYS_TRUTH, listed, parts_of
from lbrm.io.columns.proposal import Proposal, propose
from lbrm.io.columns.ranks import header_stem
from lbrm.io.labels.answers import bare, steps
from lbrm.io.tables.table import Table

#: Headers that only a log has, and those that a model's scores may have too.
_SAYS_LOG = re.compile(
    r"answer|respon|reply|complet|sample|vote|llm|gpt|claude|gemini|llama|mistral|qwen", re.I
)
_SAYS_OUTPUT = re.compile(r"pred|guess|output|model|run|try|attempt", re.I)
_SAYS_CONFIDENCE = re.compile(r"conf(?!ig)|prob(?!lem)|logp", re.I)
_LOOK_AT, _MOST_COLUMNS = 500, 200
#: Such as an id, a count of tokens and a time.
_FEW_OTHER_NUMBERS = 4


@dataclass(frozen=True)
class LogProposal:
    label: tuple[str, ...]
    answer: tuple[str, ...]
    sureness: tuple[str, ...]


def propose_log(table: Table, usual: Proposal) -> LogProposal | None:
    """Columns that seem to be a model's, and that often repeat the class in another."""
    columns = list(table.frame.columns) if len(table.frame.columns) <= _MOST_COLUMNS else []
    stated = [name for name in columns if SAYS_SURENESS.search(name)]
    beside = [name for name, after in pairwise(columns) if _SAYS_CONFIDENCE.search(after)]
    said = [
        name
        for name in columns
        if (_SAYS_LOG.search(name) or _SAYS_OUTPUT.search(name) or name in beside)
        and not (name in stated or SAYS_TRUTH.search(name))
    ]
    if not said:
        return None
    sample = table.take(np.arange(0, len(table), max(1, math.ceil(len(table) / _LOOK_AT))))
    stated = [name for name in stated if as_text(sample.frame[name]).nunique() > 1]
    names = {name: _names(sample, name) for name in columns if name not in stated}
    labels = [name for name in names if name not in said and _are_classes(names[name])]
    pairs = [(a, b) for a in said for b in labels if _is_answer(names[a], names[b])]
    stems = {header_stem(name) for name, _ in pairs}
    answer = tuple(name for name in said if header_stem(name) in stems)
    if not answer or (usual.output and not _is_log_after_all(answer, stated, sample)):
        return None
    truths = [name for name in labels if SAYS_TRUTH.search(name)]
    truths = truths if set(truths) & {name for _, name in pairs} else [name for _, name in pairs]
    # The levels above the truth are labels too, though no answer may name them.
    for among in (labels, list(dict.fromkeys(truths))):
        label = propose(Table(table.name, sample.frame[among])).label
        if set(label) & set(truths):
            break
    return LogProposal(label, answer, tuple(stated))


def _is_log_after_all(answer: tuple[str, ...], stated: list[str], table: Table) -> bool:
    """Beside a score for each leaf, or as ranks with their scores, answers are no log."""
    says_log = _SAYS_LOG.search(" ".join(answer)) or re.search("log.?p", " ".join(stated), re.I)
    is_worded = any(not table.frame[name].astype(str).str.contains(r"\d").any() for name in stated)
    numbers = len(table.plain) + len(table.frame.select_dtypes("number").columns)
    is_narrow = not table.block_names and numbers <= len(answer) + _FEW_OTHER_NUMBERS
    return is_narrow and bool(says_log or is_worded)


def _names(table: Table, column: str) -> list[set[str]]:
    """For each row, the names in its cell, with every step of a path."""

    def names(cell: Any) -> set[str]:
        texts = (bare(cell_text(part)) for item in listed(cell) for part in parts_of(item))
        parts = (part for text in texts for part in re.split(r", | \(", text))
        return {fold(name) for part in parts for name in steps(part)} - BLANKS

    return list(map(names, table.frame[column].tolist()))


def _are_classes(cells: list[set[str]]) -> bool:
    filled = [frozenset(names) for names in cells if names]
    return 1 < len(set(filled)) < len(filled)


def _is_answer(answers: list[set[str]], truths: list[set[str]]) -> bool:
    """They agree far more often than with another row's truth, but unlike a copy not always."""
    pairs = [(answer, truth) for answer, truth in zip(answers, truths, strict=True) if truth]
    others = np.random.default_rng(0).permutation(len(pairs))
    own = sum(bool(answer & truth) for answer, truth in pairs)
    by_chance = sum(bool(pair[0] & pairs[at][1]) for pair, at in zip(pairs, others, strict=True))
    is_copy = all(answer <= truth or truth <= answer for answer, truth in pairs)
    return 4 * (own - by_chance) > len(pairs) - by_chance and not is_copy
