"""``make results``: every rule and model on every dataset, written into docs/results.md.

The argument, if any, is the folder of the public benchmark files.
"""

import statistics
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

import lbrm
from benchmarks.measure import PROJECT, machine, markdown, write_section
from lbrm.analysis.experiment import WORSE, Experiment, repeat
from lbrm.analysis.genetic import genetic_search
from lbrm.base.parallel import Workers
from lbrm.core.rules import RULES
from lbrm.discovery.clustering import CLUSTERINGS
from lbrm.discovery.result import LEARNERS
from lbrm.display.palette import PAPER_RULES
from lbrm.reading.samples import SAMPLES
from lbrm.studies.training import IMPORTED

_RUNS = 3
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


def _models(experiments: Experiments, times: dict[tuple[str, str], float]) -> str:
    rows, ratios = [], {}
    for name in (name for name, model in experiments if model == "auto"):
        errors = [
            experiments[name, model].error_of(rule, 1.0)
            for model, rule in (("paper", "lbrm"), ("linear", "lbrm"), ("auto", "best"))
        ]
        ratios[name] = errors[2][0] / errors[0][0]
        rows.append(
            [
                name,
                *(f"{mean:.3f} ± {margin:.3f}" for mean, margin in errors),
                f"{ratios[name]:.2f}",
                f"{times[name, 'auto']:.0f} s",
            ]
        )
    header = (
        "Data",
        "`paper`, LBRM",
        "`linear`, LBRM",
        "`auto`, best rule on validation",
        "`auto` over `paper`",
        "`auto` takes",
    )
    mean = statistics.geometric_mean(ratios[name] for name in SAMPLES)
    return (
        f"{markdown(header, rows)}\n\nOver the five samples, the geometric mean of that ratio is "
        f"**{mean:.2f}**. Times are for one split, on {machine()}."
    )


def _rules(experiments: Experiments) -> str:
    def cells(table: pd.DataFrame) -> list[str]:
        return [
            f"{row.wtie:.3f}" if row.verdict == WORSE else f"**{row.wtie:.3f}**"
            for row in table.itertuples()
        ]

    rows = [[*key, *cells(experiment.table(1.0))] for key, experiment in experiments.items()]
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


def _genetic() -> str:
    searches = [genetic_search(lbrm.study(name), "lbrm", 1.0) for name in SAMPLES]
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


def main(folder: Path) -> None:
    datasets, experiments, times = _datasets(folder), {}, {}
    write_section("results.md", "discovery", _discovery(datasets))
    write_section("results.md", "genetic", _genetic())
    for name, dataset in datasets.items():
        for model in [IMPORTED] if dataset.imported else ["paper", "linear", "auto"]:
            start = time.perf_counter()
            experiments[name, model] = repeat(dataset, model, _RUNS, 0, _ALPHAS, Workers())
            times[name, model] = (time.perf_counter() - start) / _RUNS
            print(name, model, f"{times[name, model]:.0f} s a run", flush=True)
    write_section("results.md", "models", _models(experiments, times))
    write_section("results.md", "rules", _rules(experiments))
    write_section("results.md", "claims", _claims(experiments))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else PROJECT.parent / "shared/reference")
