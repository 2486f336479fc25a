"""``python -m benchmarks.logs``: what stopping gains on a language model's log.

It writes into docs/language-models.md, and writes that page's example file.
"""

import json
from collections import Counter
from functools import cache

import numpy as np
import pandas as pd

import lbrm
from benchmarks.measure import PROJECT, markdown, unseen_probabilities, write_section
from benchmarks.simulated_logs import SHAPES, simulated_log
from lbrm._utils.arrays import Floats, Ints
from lbrm._utils.parallel import Workers
from lbrm.core.metrics import judge
from lbrm.io.labels.lookup import NodeLookup
from lbrm.workflows.screening.predictions import out_of_fold

_SEEDS, _LOGGED_ROWS = range(20), 2_000
_ALPHA, _ACCURACY = 1.5, 0.95
#: A sample, a shape of log, and the temperature of its sampled answers.
_CASES = (
    *(("foods", shape, 1.0) for shape in SHAPES),
    ("foods", "five samples", 0.5),
    ("things", "five samples", 1.0),
    ("diagnoses", "five samples", 1.0),
)
_EXAMPLE_ROWS = 1_000


@cache
def _real_model(name: str) -> tuple[lbrm.Dataset, Floats]:
    """A sample, with each row's probabilities from a default model that has not seen it."""
    study = lbrm.study(name, jobs=1)
    return study.dataset, unseen_probabilities(study.dataset, out_of_fold(study, Workers(1)))


def _error(tree: lbrm.Hierarchy, answers: Ints, truth: Ints) -> float:
    return float(judge(tree, answers, truth).wtie(_ALPHA).mean())


def _run(name: str, shape: str, temperature: float, seed: int) -> list[float]:
    """A study of some rows, judged on all the others as `predict` answers them."""
    data, probabilities = _real_model(name)
    tree, lookup = data.hierarchy, NodeLookup(data.hierarchy)
    log = simulated_log(tree, probabilities, data.labels, seed, temperature)
    order = np.random.default_rng(seed).permutation(len(log))
    logged, fresh = log.iloc[order[:_LOGGED_ROWS]], log.iloc[order[_LOGGED_ROWS:]]
    truth = data.labels[order[_LOGGED_ROWS:]]
    dataset = lbrm.read(logged, label="truth", id="id", hierarchy=tree, **SHAPES[shape])
    study = lbrm.study(dataset, seed=seed, jobs=1)

    def answers(policy: lbrm.Policy) -> Ints:
        paths = lbrm.predict(study, fresh, policy=policy)["answer"]
        return pd.Index(tree.paths).get_indexer(paths)

    own = fresh["answer"]
    if shape == "five samples":
        own = fresh["samples"].map(lambda cell: Counter(json.loads(cell)).most_common(1)[0][0])
    promised = answers(study.promise(_ACCURACY))
    return [
        _error(tree, own.map(cache(lookup.named)).to_numpy(), truth),
        _error(tree, answers(study.choose(alpha=_ALPHA)), truth),
        float((judge(tree, promised, truth).wrong == 0).mean()),
        float(tree.is_leaf[promised].mean()),
    ]


def _line(name: str, shape: str, temperature: float) -> list[str]:
    own, ours, ha, named = np.transpose([_run(name, shape, temperature, seed) for seed in _SEEDS])
    saved = 1 - ours / own
    cells = [
        name,
        shape if temperature == 1 else f"{shape}, at temperature {temperature}",
        f"{own.mean():.2f}",
        f"{ours.mean():.2f}",
        f"{1 - ours.mean() / own.mean():.0%} ({saved.min():.0%} to {saved.max():.0%})",
        f"{ha.mean():.1%}",
        f"{np.count_nonzero(ha >= _ACCURACY)} of {len(ha)}",
        f"{named.mean():.0%}",
    ]
    print(*cells, sep=" | ", flush=True)
    return cells


def _write_example() -> None:
    """With answers that are no class, and others that are written untidily."""
    data, probabilities = _real_model("foods")
    random = np.random.default_rng(0)
    log = simulated_log(data.hierarchy, probabilities, data.labels, 0)
    log = log.iloc[np.sort(random.choice(len(log), _EXAMPLE_ROWS, replace=False))]
    forms = ["{}", "{}.", '"{}"', "**{}**", "I cannot tell", "Snacks and sweets", ""]
    drawn = random.choice(forms, len(log), p=[0.88, 0.04, 0.03, 0.02, 0.01, 0.01, 0.01])
    log["answer"] = [form.format(name) for form, name in zip(drawn, log["answer"], strict=True)]
    columns = ["id", "truth", "answer", "confidence", "samples"]
    log[columns].to_csv(PROJECT / "examples/simulated-log.csv", index=False)


def main() -> None:
    _write_example()
    header = ["Sample", "The log has", "Its own error", "LBRM’s", "Less by"]
    header += ["HA under the promise", "Promise kept", "Named exactly"]
    write_section("language-models.md", "logs", markdown(header, [_line(*each) for each in _CASES]))


if __name__ == "__main__":
    main()
