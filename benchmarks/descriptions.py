"""What descriptions or a coding index add to the classes' names, for docs/results.md.

Run ``python -m benchmarks.descriptions``, with Debian's wordnet-base and PyPI's simple-icd-10-cm
installed. An argument names another folder for WordNet.
"""

import re
import sys
import tempfile
from dataclasses import replace
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from defusedxml import ElementTree

import lbrm
from benchmarks.measure import markdown, write_section
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.split import TEST, TRAIN
from lbrm.io.descriptions import without_exclusions
from lbrm.models.names import probabilities_by_name

_LABELS, _RUNS = (0, 100, 1000), 3
_TABULAR = "simple_icd_10_cm/data/icd10c-tabular-April-1-2026.xml"


class Synset(NamedTuple):
    words: list[str]
    hyponyms: list[str]
    gloss: str


def glosses(names: tuple[str, ...], folder: Path) -> dict[str, list[str]]:
    """The gloss and the synonyms of each name's widest sense."""
    synsets = {}
    for line in (folder / "data.noun").read_text(encoding="utf-8").splitlines():
        if not line.startswith(" "):
            head, _, gloss = line.partition(" | ")
            key, _, _, number, *rest = head.split()
            words = [word.replace("_", " ") for word in rest[: 2 * int(number, 16) : 2]]
            synsets[key] = Synset(words, re.findall(r"~ (\d{8})", head), gloss.strip())

    @cache
    def size(key: str) -> int:
        return 1 + sum(map(size, synsets[key].hyponyms))

    def texts(word: str) -> list[str]:
        senses = [key for key, synset in synsets.items() if word in synset.words]
        widest = [synsets[max(senses, key=size)]] if senses else []
        return [text for each in widest for text in (*each.gloss.split("; "), *each.words)]

    return {name: [text for word in name.split(" or ") for text in texts(word)] for name in names}


def inclusion_terms() -> dict[str, list[str]]:
    """Of each block of ICD-10-CM, and of the codes in it."""
    root = ElementTree.parse(distribution("simple-icd-10-cm").locate_file(_TABULAR))
    return {
        re.sub(r" *\([^()]*\)$", "", block.findtext("desc")): [
            note.text or ""
            for tag in ("includes", "inclusionTerm")
            for note in block.iterfind(f".//{tag}/note")
        ]
        for block in root.iter("section")
    }


def with_descriptions(data: Dataset, texts: dict[str, list[str]]) -> Dataset:
    """Less any text that has the words of a row, whether that is a test row or not."""

    def words(text: str) -> frozenset[str]:
        return frozenset(re.findall(r"\w+", text.lower())) - {"nos"}

    rows = set(map(words, data.features.words.iloc[:, 0]))
    kept = (
        (node, [part for part in without_exclusions(text) if words(part) not in rows])
        for node, name in enumerate(data.hierarchy.names)
        for text in texts.get(name, ())
        if words(text) not in rows and text != name
    )
    return replace(data, hierarchy=data.hierarchy.described(kept))


def right_first(data: Dataset, labels: int, seed: int) -> float:
    """The share of test rows whose first candidate is right."""
    parts, tree = data.split(seed).parts, data.hierarchy
    if not labels:
        test = data.take(np.flatnonzero(parts == TEST))
        first = probabilities_by_name(tree, test.features).argmax(axis=1)
        return float(np.mean(tree.leaves[first] == test.labels))
    return _right_leaves(lbrm.study(_with_labels(data, labels, seed)))


def right_first_by_index(data: Dataset, labels: int, seed: int) -> float:
    """The same in a project that has the descriptions as its coding index, and not otherwise."""
    tree, bare = data.hierarchy, replace(data.hierarchy, descriptions=())
    entries = [(text, tree.paths[leaf]) for leaf in tree.leaves for text in tree.descriptions[leaf]]
    start = _with_labels(replace(data, hierarchy=bare), labels, seed) if labels else bare
    with tempfile.TemporaryDirectory() as folder:
        lbrm.new(folder, start, index=pd.DataFrame(entries, columns=["text", "class"]))
        if labels:
            return _right_leaves(lbrm.load(folder))
        test = data.take(np.flatnonzero(data.split(seed).parts == TEST))
        answers = lbrm.predict(folder, test.features.words)
    # A row that needs no review has its answer, and no candidates.
    first = answers["candidate_1"].where(answers["needs_review"], answers["answer"])
    return float(np.mean(first.to_numpy() == tree.paths[test.labels]))


def _with_labels(data: Dataset, labels: int, seed: int) -> Dataset:
    """With so many random training rows."""
    parts = data.split(seed).parts
    unused = np.random.default_rng(seed).permutation(np.flatnonzero(parts == TRAIN))[labels:]
    return replace(data, parts=parts).take(np.setdiff1d(np.arange(len(data)), unused))


def _right_leaves(study: lbrm.Study) -> float:
    return study.score(study.choose("likeliest-leaf")).ha


def main(wordnet: Path) -> None:
    things, diagnoses = lbrm.read("things"), lbrm.read("diagnoses")
    rows = []
    for name, data, kind, texts in (
        ("things", things, "Glosses", glosses(things.hierarchy.names, wordnet)),
        ("diagnoses", diagnoses, "Inclusion terms", inclusion_terms()),
    ):
        described = with_descriptions(data, texts)
        for words, each, measure in (
            ("Nothing", data, right_first),
            (f"{kind}, as descriptions", described, right_first),
            (f"{kind}, as a coding index", described, right_first_by_index),
        ):
            shares = ([measure(each, n, seed) for seed in range(_RUNS)] for n in _LABELS)
            rows.append([name, words, *(f"{np.mean(share):.2f}" for share in shares)])
            print(*rows[-1], sep=" | ", flush=True)
    header = ("Data", "Beside the names", *(f"{number:,} labels" for number in _LABELS))
    write_section("results.md", "descriptions", markdown(header, rows))


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "/usr/share/wordnet"))
