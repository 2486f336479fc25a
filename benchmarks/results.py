"""``make results``: every rule and model on every dataset, written into docs/results.md.

The first argument, if any, is the folder of the public benchmark files. Any others name the
sections to write.
"""

import statistics
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier

import lbrm
from benchmarks.measure import PROJECT, markdown, write_section
from lbrm._utils.arrays import Floats
from lbrm._utils.parallel import Workers
from lbrm.core.rules import RULES
from lbrm.dataset.dataset import Imported
from lbrm.dataset.features import Features
from lbrm.dataset.split import TRAIN
from lbrm.display.palette import PAPER_RULES
from lbrm.encoders.weights import TEXT_ENCODER
from lbrm.models.preprocessing import Preprocessor
from lbrm.studies.genetic import genetic_search
from lbrm.studies.training import IMPORTED
from lbrm.workflows.compare.experiment import WORSE, Experiment, repeat
from lbrm.workflows.discover import LEARNERS
from lbrm.workflows.discover.clustering import CLUSTERINGS

SAMPLES = ("foods", "diagnoses", "things", "bacteria", "clothes")  # the tables
_RUNS = 3
_TREES = "flat extra trees"
_NUMBERS = ("foods", "bacteria", "clothes", "DD", "CLEF63")
_PAIRS = (("quick", "paper"), ("quick", "linear"), ("quick", _TREES), ("auto", "quick"))
_ALPHAS = (0.5, 1.0, 1.5)

Experiments = dict[tuple[str, str], Experiment]


def _datasets(folder: Path) -> dict[str, lbrm.Dataset]:
    return {name: lbrm.read(name) for name in SAMPLES} | {
        "DD": lbrm.read(folder / "DD.mat"),
        "CLEF63": lbrm.read(folder / "CLEF63.mat"),
        "ImCLEF07A": lbrm.read(
            folder / "ImCLEF07A_Train.arff", test=folder / "ImCLEF07A_Test.arff"
        ),
        "CIFAR-100": lbrm.read(
            folder / "cifar100_resnet20.parquet", label="label", split="split", probabilities=True
        ),
    }


def _flat_trees(dataset: lbrm.Dataset, seed: int) -> lbrm.Dataset:
    """What one would try first: scikit-learn's extra trees over the leaves, as they come."""
    split, tree = dataset.split(seed), dataset.hierarchy
    train = split.rows("train")
    inputs = Preprocessor.fit(dataset.features.take(train), "raw").encode(dataset.features)
    forest = ExtraTreesClassifier(n_jobs=-1, random_state=seed).fit(
        inputs[train], dataset.labels[train]
    )
    at_leaves = tree.is_leaf[forest.classes_]
    columns = Imported(tuple(np.searchsorted(tree.leaves, forest.classes_[at_leaves]).tolist()))
    outputs = Features.from_numbers(forest.predict_proba(inputs)[:, at_leaves] + 1e-12)
    return lbrm.Dataset(tree, dataset.labels, outputs, parts=split.parts, imported=columns)


def _repeat(dataset: lbrm.Dataset, model: str) -> Experiment:
    if model != _TREES:
        return repeat(dataset, model, _RUNS, 0, _ALPHAS, Workers())
    each = (
        repeat(_flat_trees(dataset, k), IMPORTED, 1, k, _ALPHAS, Workers()) for k in range(_RUNS)
    )
    return Experiment(dataset.hierarchy, _ALPHAS, tuple(one.runs[0] for one in each))


def _models(experiments: Experiments) -> str:
    contenders = {
        "paper": "lbrm",
        "linear": "lbrm",
        "quick": "lbrm",
        _TREES: "best",
        "auto": "best",
    }
    errors = {
        key: each.error_of(contenders.get(key[1], "best"), 1.0) for key, each in experiments.items()
    }
    rows = [
        [
            name,
            *("{:.3f} ± {:.3f}".format(*errors[name, m]) for m in contenders),
        ]
        for name, model in experiments
        if model == "auto"
    ]
    header = (
        "Data",
        "`paper`, LBRM",
        "`linear`, LBRM",
        "`quick` (the default), LBRM",
        "Flat extra trees, best rule",
        "`auto`, best rule",
    )

    def ratio(model: str, other: str, names: tuple[str, ...]) -> str:
        ratios = (errors[name, model][0] / errors[name, other][0] for name in names)
        return f"**{statistics.geometric_mean(ratios):.2f}**"

    means = [
        [words, *(ratio(model, other, names) for model, other in _PAIRS)]
        for words, names in (
            ("The five samples", SAMPLES),
            ("The five tables of numbers", _NUMBERS),
        )
    ]
    over = ("Geometric mean", *(f"{model} over {other}" for model, other in _PAIRS))
    return f"{markdown(header, rows)}\n\n{markdown(over, means)}"


def _rules(experiments: Experiments) -> str:
    def cells(table: pd.DataFrame) -> list[str]:
        return [
            f"{row.wtie:.3f}" if row.verdict == WORSE else f"**{row.wtie:.3f}**"
            for row in table.itertuples()
        ]

    rows = [
        [*key, *cells(experiment.table(1.0))]
        for key, experiment in experiments.items()
        if key[1] != _TREES
    ]
    return markdown(("Data", "Model", *(rule.title for rule in RULES.values())), rows)


def _claims(experiments: Experiments) -> str:
    """On the paper's own model, or on imported probabilities."""
    own = {
        name: each.wtie_by_alpha()
        for (name, model), each in experiments.items()
        if model in ("paper", IMPORTED)
    }
    claims = {f"LBRM has less error than {RULES[rule].title}": [rule] for rule in PAPER_RULES[1:]}
    claims["LBRM has the least error of the paper’s six"] = list(PAPER_RULES[1:])

    def holds(rivals: list[str], alpha: float) -> str:
        leads = [wtie.loc[alpha, rivals].min() - wtie.loc[alpha, "lbrm"] for wtie in own.values()]
        return f"{sum(lead > 1e-12 for lead in leads)} of {len(leads)}"

    rows = [[claim, *(holds(rivals, a) for a in _ALPHAS)] for claim, rivals in claims.items()]
    return markdown(("Claim", *(f"Holds at α = {alpha:g}" for alpha in _ALPHAS)), rows)


def _prices() -> str:
    """At wrong 10 and review 2, with `linear`."""
    tables = {
        name: lbrm.compare(name, model="linear", price_wrong=10, price_review=2, runs=_RUNS)
        for name in SAMPLES
    }
    ways = {
        "priced": "`priced`",
        "lbrm": "LBRM",
        "th-rej": "The plain cut-off, `th-rej`",
        "std": "Never stop",
    }
    rows = [
        [words, *(f"{t['cost'][rule]:.2f} ± {t['cost_margin'][rule]:.2f}" for t in tables.values())]
        for rule, words in ways.items()
    ]
    ratios = [table["cost"]["priced"] / table["cost"]["th-rej"] for table in tables.values()]
    rows.append(["`priced` over the cut-off", *(f"{ratio:.2f}" for ratio in ratios)])
    mean = statistics.geometric_mean(ratios)
    return (
        f"{markdown(('', *SAMPLES), rows)}\n\nThe geometric mean of that ratio is **{mean:.2f}**."
    )


def _promises() -> str:
    """At 95%, with the default model and LBRM."""

    def shares(dataset: lbrm.Dataset) -> Floats:
        studies = (lbrm.study(dataset, seed=seed) for seed in range(_RUNS))
        scores = [study.score(study.promise(0.95)) for study in studies]
        return np.mean([[each.named, each.ha] for each in scores], axis=0)

    found = {name: shares(lbrm.read(name)) for name in (*SAMPLES, "drawings")}
    found["The five samples without drawings"] = np.mean([found[n] for n in SAMPLES], axis=0)
    rows = [[name, f"{named:.2f}", f"{ha:.3f}"] for name, (named, ha) in found.items()]
    return markdown(("Data", "Named exactly", "Not wrong"), rows)


def _genetic() -> str:
    searches = [genetic_search(lbrm.study(name, model="linear"), "lbrm", 1.0) for name in SAMPLES]
    return markdown(
        ("", *SAMPLES),
        [
            [
                "Above the exact minimum",
                *(f"{s.history[-1] / s.exact_wtie - 1:.2%}" for s in searches),
            ]
        ],
    )


def _discovery(datasets: dict[str, lbrm.Dataset]) -> str:
    rows = []
    for name in ("foods", "DD", "ImCLEF07A"):
        for learner in LEARNERS:
            for clustering in CLUSTERINGS:
                found = lbrm.discover(datasets[name], learner=learner, clustering=clustering)
                noise = 1.96 * np.sqrt(
                    found.root_error * (1 - found.root_error) / len(found.study.test.rows)
                )
                rows.append(
                    [
                        name,
                        learner,
                        clustering,
                        f"{found.risk_correlation:.2f} ({found.correlation('naive'):.2f})",
                        len(found.subproblems),
                        f"{found.estimated_risk:.3f}",
                        f"{found.root_error:.3f} ± {noise:.3f}",
                        f"{found.ensemble_error:.3f}",
                        f"{found.ensemble_error / found.root_error:.2f}",
                    ]
                )
                print(*rows[-1], flush=True)
    header = (
        "Data",
        "Learner",
        "Clustering",
        "Correlation (naive)",
        "Subproblems",
        "Estimated risk",
        "Root’s error",
        "Ensemble’s error",
        "Ratio",
    )
    return markdown(header, rows)


def _text_encoder() -> str:
    """`auto` and its best rule, on one split."""
    rows = []
    for name in ("things", "diagnoses"):
        datasets = (lbrm.read(name, encoder=encoder) for encoder in (None, TEXT_ENCODER))
        words, both = (
            repeat(each, "auto", 1, 0, [1.0], Workers()).error_of("best", 1.0) for each in datasets
        )
        errors = ("{:.3f} ± {:.3f}".format(*each) for each in (words, both))
        rows.append([name, *errors, f"**{both[0] / words[0]:.2f}**"])
        print(*rows[-1], flush=True)
    return markdown(("Data", "Words", "Words and the encoder", "Ratio"), rows)


def _names() -> str:
    """The share of right leaves, never stopping, with 100 random training rows."""
    rows = []
    for name in ("diagnoses", "things"):
        data, shares = lbrm.read(name), []
        for seed in range(_RUNS):
            parts = data.split(seed).parts
            unused = np.random.default_rng(seed).permutation(np.flatnonzero(parts == TRAIN))[100:]
            few = replace(data, parts=parts).take(np.setdiff1d(np.arange(len(data)), unused))
            studies = (lbrm.study(few, model=model) for model in ("linear", "quick"))
            shares.append([each.score(each.choose("likeliest-leaf")).ha for each in studies])
        rows.append([name, *(f"{share:.2f}" for share in np.mean(shares, axis=0))])
    return markdown(("Data", "`linear`", "`quick`"), rows)


def _calibration(folder: Path) -> str:
    """CIFAR-100's logits, made as flat as cosines are."""
    table = pd.read_parquet(folder / "cifar100_resnet20.parquet")
    logits = np.log(table.drop(columns=["label", "split"]).clip(1e-30))
    ways = {
        "As published": (1, None),
        "Times 0.05": (0.05, None),
        "Times 0.05, with `--no-calibrate`": (0.05, False),
    }
    errors = []
    for factor, calibrate in ways.values():
        given = pd.concat([table[["label", "split"]], factor * logits], axis=1)
        study = lbrm.study(
            lbrm.read(given, label="label", split="split", logits=True, calibrate=calibrate)
        )
        errors.append(f"{study.score(study.choose(alpha=1.5)).wtie:.3f}")
    return markdown(tuple(ways), [errors])


def _pictures(folder: Path) -> str:
    """`linear` and the default encoder, on one split."""
    rows = []
    for name, source in (("drawings", "drawings"), ("groceries", folder / "groceries.zip")):
        table = lbrm.compare(source, model="linear", runs=1)
        figures = (table["ha"]["std"], table["wtie"]["std"], table["wtie"]["lbrm"])
        rows.append([name, *(f"{figure:.3f}" for figure in figures)])
    return markdown(("Data", "Accuracy, never stopping", "Its WTIE", "LBRM’s WTIE"), rows)


def _experiments(datasets: dict[str, lbrm.Dataset]) -> Experiments:
    experiments = {}
    for name, dataset in datasets.items():
        for model in (
            [IMPORTED] if dataset.imported else ["paper", "linear", "quick", _TREES, "auto"]
        ):
            experiments[name, model] = _repeat(dataset, model)
            print(name, model, flush=True)
    return experiments


def main(folder: Path, wanted: list[str]) -> None:
    datasets = _datasets(folder)
    experiments = cache(lambda: _experiments(datasets))
    sections: dict[str, Callable[[], str]] = {
        "models": lambda: _models(experiments()),
        "rules": lambda: _rules(experiments()),
        "claims": lambda: _claims(experiments()),
        "promises": _promises,
        "prices": _prices,
        "names": _names,
        "calibration": lambda: _calibration(folder),
        "genetic": _genetic,
        "discovery": lambda: _discovery(datasets),
        "texts": _text_encoder,
        "pictures": lambda: _pictures(folder),
    }
    for name in wanted or sections:
        write_section("results.md", name, sections[name]())


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else PROJECT.parent / "shared/reference", sys.argv[2:])
