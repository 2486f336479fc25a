"""How much the queue's order teaches, against random rows: ``python -m benchmarks.reviewing``.

A team that knows the true labels works for three months, from the bare hierarchy of diagnoses.
"""

import numpy as np
import pandas as pd

import lbrm
from lbrm.encoders.weights import TEXT_ENCODER

_SEEDS, _MONTHS = 3, 3
_MONTHLY_ROWS, _QUEUE_ROWS, _AUDIT_ROWS = 2_000, 600, 200
_ACCURACY = 0.9


def _decided(queue: pd.DataFrame, truth: "pd.Series[str]") -> pd.DataFrame:
    return queue.assign(decision=queue["phrase"].map(truth))


def _at_random(study: lbrm.Study, rows: pd.DataFrame) -> pd.DataFrame:
    """The same audit, and then random rows in place of those that teach most."""
    queue = lbrm.review(study, rows, audit=_QUEUE_ROWS, limit=_QUEUE_ROWS)
    return queue.assign(audit=np.arange(len(queue)) < _AUDIT_ROWS)


def _in_order(study: lbrm.Study, rows: pd.DataFrame) -> pd.DataFrame:
    return lbrm.review(study, rows, audit=_AUDIT_ROWS, limit=_QUEUE_ROWS)


def _figures(study: lbrm.Study, fresh: "pd.Series[str]") -> dict[str, float]:
    rows = pd.DataFrame({"phrase": fresh.index})
    answers = lbrm.predict(study, rows)["answer"].to_numpy()
    guesses = lbrm.predict(study, rows, study.choose("likeliest-leaf"))["answer"].to_numpy()
    pairs = zip(answers, fresh, strict=True)
    return {
        "right, never stopping": np.mean(guesses == fresh.to_numpy()),
        "named exactly": np.mean(answers == fresh.to_numpy()),
        "not wrong": np.mean([a == "All" or f"{y} > ".startswith(f"{a} > ") for a, y in pairs]),
    }


def first_candidates() -> None:
    """How often the first candidate is right, from the classes' names alone."""
    for sample in ("diagnoses", "things"):
        data = lbrm.read(sample)
        rows = data.features.words.assign(row=range(len(data)))
        for encoder in (None, TEXT_ENCODER):
            queue = lbrm.review(
                data.hierarchy, rows, limit=_MONTHLY_ROWS, id="row", encoder=encoder
            )
            truth = data.hierarchy.paths[data.labels[queue["row"]]]
            print(f"{sample}, {encoder or 'letters'}: {np.mean(queue['candidate_1'] == truth):.3f}")


def three_months() -> None:
    data, results = lbrm.read("diagnoses"), {}
    labels = pd.Series(data.hierarchy.paths[data.labels], data.features.words["phrase"])
    for seed in range(_SEEDS):
        truth = labels[~labels.index.duplicated()].sample(frac=1, random_state=seed)
        phrases, fresh = pd.DataFrame({"phrase": truth.index}), truth[_MONTHS * _MONTHLY_ROWS :]
        months = [phrases[at * _MONTHLY_ROWS :][:_MONTHLY_ROWS] for at in range(_MONTHS)]
        queue = lbrm.review(data.hierarchy, months[0], limit=_QUEUE_ROWS)
        first = lbrm.learn(data.hierarchy, _decided(queue, truth), accuracy=_ACCURACY)
        results[1, "random", seed] = _figures(first, fresh)
        for order, draw in (("queue", _in_order), ("random", _at_random)):
            study = first
            for month, rows in enumerate(months[1:], 2):
                study = lbrm.learn(study, _decided(draw(study, rows), truth))
                results[month, order, seed] = _figures(study, fresh)
    table = pd.DataFrame(results).T.rename_axis(["month", "order", "seed"]).sort_index()
    print(table.round(3), table.groupby(["month", "order"]).mean().round(3), sep="\n\n")


if __name__ == "__main__":
    three_months()
    first_candidates()
