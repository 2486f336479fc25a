"""The library's public functions."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lbrm._utils.errors import InputError, option, quote, suggest
from lbrm._utils.parallel import Progress, Workers
from lbrm.core.policy import Policy
from lbrm.dataset import matching
from lbrm.dataset.dataset import Dataset
from lbrm.io.options import Options
from lbrm.io.prices import read_prices
from lbrm.io.samples import SAMPLES, read_sample
from lbrm.io.source import read_dataset
from lbrm.io.tables.formats import read_labelled, read_table
from lbrm.models import DEFAULT_MODEL
from lbrm.studies import targets
from lbrm.studies.file import read_study, write_study
from lbrm.studies.study import Study
from lbrm.studies.training import build_study
from lbrm.workflows.compare.experiment import repeat
from lbrm.workflows.discover import result
from lbrm.workflows.discover.growth import Settings
from lbrm.workflows.report import render_report
from lbrm.workflows.screening.result import Audit, audit_study

_FIRST_TRAINING = 0.25  # of an audit's work


def read(
    source: Any,
    y: Any = None,
    *,
    label: str | Sequence[str] = (),
    hierarchy: Any = None,
    id: str | None = None,
    ignore: str | Sequence[str] = (),
    split: str | None = None,
    test: Any = None,
    group: str | None = None,
    shares: str | Sequence[float] | None = None,
    split_like: Study | str | os.PathLike[str] | None = None,
    picture: str | None = None,
    encoder: str | os.PathLike[str] | None = None,
    probabilities: bool = False,
    logits: bool = False,
    normalise: bool = False,
    calibrate: bool | None = None,
    roles: Mapping[str, str] | None = None,
    layout: str | None = None,
    code_column: str | None = None,
    parent_column: str | None = None,
    name_column: str | None = None,
    hierarchy_sheet: str | None = None,
    separator: str | None = None,
    keep_na: bool = False,
    cut_gaps: bool = False,
    inner_labels: str = "unknown",
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    progress: Progress | None = None,
) -> Dataset:
    """Read labelled rows, and their hierarchy, into a `Dataset`.

    Whatever was repaired or set aside is in the result's ``notes``. Input that can be read in two
    ways raises `InputError`, which names the option that settles it.

    :param source: a sample's name, a file, a folder or zip of pictures, a DataFrame, an array or a
        sparse matrix.
    :param y: the labels, if they are not a column; one a row, or one column a level.
    :param label: the column of labels, or the level columns from the top down.
    :param hierarchy: a file, a `Hierarchy`, a DataFrame, a networkx graph, or nested dicts and
        lists. Without it the labels give the hierarchy.
    :param id: the column that names each row.
    :param ignore: columns that no model may see.
    :param split: a column that says train, validation or test.
    :param test: a second table, of test rows.
    :param group: the column of a patient or a product, whose rows must stay in one part.
    :param shares: the sizes of the train, validation and test parts, such as (80, 10, 10).
    :param split_like: an earlier study, or its file. The rows that it has keep their parts.
    :param picture: the column that names each row's picture.
    :param encoder: a pretrained network for the pictures or the texts, as a name on Hugging Face or
        a local folder.
    :param probabilities: the other columns are your own model's probabilities, one for each leaf.
        Nothing is trained then.
    :param logits: likewise, before the softmax.
    :param normalise: likewise, but they need not sum to 1. Each row is divided by its sum.
    :param calibrate: whether a study fits one temperature to those scores, on rows that tune
        nothing else. By default it does where that is a clear gain.
    :param roles: a dict from a column to "number", "category" or "text", where the guess is wrong.
    :param layout: the layout of the hierarchy's file, or else of the labels, where it is not
        recognised.
    :param code_column: the column of codes or ids in the hierarchy's table.
    :param parent_column: the column of parents in that table.
    :param name_column: the column of names in that table.
    :param hierarchy_sheet: the workbook's sheet that holds the hierarchy.
    :param separator: what joins the names of a path, or "none".
    :param keep_na: a trailing NA is a class, not an unknown rank.
    :param cut_gaps: a label with an empty level in the middle ends above it.
    :param inner_labels: what a label above a leaf means. "unknown" is not known further down, and
        "other" is this class but none of its children.
    :param decimal: the decimal mark, "." or ",", where the numbers leave it open.
    :param encoding: the encoding of text files that are not UTF-8, UTF-16 or Windows-1252.
    :param sheet: the workbook's sheet that holds the rows.
    :param progress: hears of an encoder's work, as in `study`.

    >>> import lbrm
    >>> dataset = lbrm.read([[0.1], [0.9]], ["Meat > Beef", "Fish"])
    >>> dataset.hierarchy.names
    ('All', 'Fish', 'Meat', 'Beef')
    >>> len(lbrm.read("sample_data/foods/foods.csv", label="category", id="name"))
    3313
    """
    label, ignore = (
        (names,) if isinstance(names, str | int) else tuple(names) for names in (label, ignore)
    )
    options = Options(
        label=label,
        hierarchy=hierarchy,
        id=id,
        ignore=ignore,
        split=split,
        test=test,
        group=group,
        shares=shares,
        picture=picture,
        encoder=encoder,
        probabilities=probabilities,
        logits=logits,
        normalise=normalise,
        calibrate=calibrate,
        roles=dict(roles or {}),
        layout=layout,
        code_column=code_column,
        parent_column=parent_column,
        name_column=name_column,
        hierarchy_sheet=hierarchy_sheet,
        separator=separator,
        keep_na=keep_na,
        cut_gaps=cut_gaps,
        inner_labels=inner_labels,
        decimal=decimal,
        encoding=encoding,
        sheet=sheet,
    )
    earlier = split_like if isinstance(split_like, Study | None) else load(split_like)
    dataset = _read(source, y, options, Workers(progress=progress))
    if earlier is None:
        return dataset
    return matching.split_like(dataset, earlier.dataset, earlier.split, earlier.seed)


def _read(source: Any, y: Any, options: Options, workers: Workers) -> Dataset:
    if isinstance(source, str) and not os.path.isfile(source):  # noqa: PTH113  (names may be overlong)
        if source in SAMPLES:
            sample = read_sample(source, options, workers)
            if not Path(source).is_dir():
                return sample
            hidden = f"This is the sample {source}. For the folder of that name, give ./{source}."
            return replace(sample, notes=(*sample.notes, hidden))
        if not (Path(source).suffix or os.path.isdir(source)):  # noqa: PTH112
            raise InputError(
                f"there is no file or sample {quote(source)}.{suggest(source, SAMPLES)} "
                f"The samples are {', '.join(SAMPLES)}."
            )
    if y is not None:
        source, label = read_labelled(read_table(source, options.encoding, options.sheet), y)
        options = replace(options, label=label)
    return read_dataset(source, options, workers)


def study(
    source: Any,
    *,
    model: Any = DEFAULT_MODEL,
    seed: int = 0,
    jobs: int = -1,
    progress: Progress | None = None,
) -> Study:
    """Split the rows into training, validation and test rows, and train a model on the first.

    :param source: a `Dataset`, or a sample's name.
    :param model: "quick", "linear", "paper", "auto", or a scikit-learn classifier for each node.
    :param seed: decides the split, and all that is random in training.
    :param jobs: how many cores to use, or -1 for all. Results do not depend on it.
    :param progress: a function that is called with the share done and a few words. Raise in it to
        cancel.
    :return: a `Study`, which has no policy yet. `Study.choose` and `Study.promise` make one.

    >>> import lbrm
    >>> study = lbrm.study("foods")
    >>> len(study.dataset), study.hierarchy.is_tree
    (3313, True)
    """
    return build_study(_dataset(source), model, seed, Workers(jobs, progress))


def compare(
    source: Any,
    *,
    model: Any = DEFAULT_MODEL,
    alpha: float = 1.0,
    price_wrong: float | None = None,
    price_review: float | None = None,
    prices: Any = None,
    runs: int = 10,
    seed: int = 0,
    jobs: int = -1,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Tune and score every rule over repeated splits, as in the LBRM paper's Table II.

    :param source: a `Dataset`, or a sample's name.
    :param model: as for `study`. It is trained once for each run.
    :param alpha: as for `Study.choose`.
    :param price_wrong: as for `Study.choose`. With prices, rules are tuned and compared by cost.
    :param price_review: as for `Study.choose`.
    :param prices: as for `Study.choose`.
    :param runs: the number of splits.
    :param seed: run k is split with ``seed + k``.
    :param jobs: as for `study`.
    :param progress: as for `study`.
    :return: a DataFrame with a row for each rule's id. Its ``attrs`` have ``notes`` and
        ``warnings``.

    Its columns are:

    - ``parameter`` and ``validation_wtie``, from the validation rows, which also choose the best
      rule.
    - ``wtie``, ``ha``, ``hf`` and the ``gap`` to the best rule, on test rows. Each has a 95%
      margin, as in ``wtie_margin``.
    - ``verdict``, which says whether that gap is clear.
    - ``worse_in`` and ``better_in``, which name the shares, ``wrong`` and ``named_exactly``, in
      which a rule clearly differs from the best.
    - With prices, ``validation_cost``, ``cost``, ``cost_margin`` and ``automated``.
    - ``ha_without_twins``, if some test rows duplicate training rows.

    >>> import lbrm
    >>> rows = lbrm.read([[0], [5], [9]] * 20, ["Meat > Beef", "Meat > Lamb", "Fish"] * 20)
    >>> table = lbrm.compare(rows, model="linear", runs=1, jobs=1)
    >>> table.loc[["lbrm", "rej-rt"], "hf"].round(2).tolist()
    [1.0, 0.56]
    """
    dataset = _dataset(source)
    prices = read_prices(dataset.hierarchy, price_wrong, price_review, prices)
    experiment = repeat(dataset, model, runs, seed, [alpha], Workers(jobs, progress), prices=prices)
    table = experiment.table(alpha)
    table.attrs |= {"notes": list(experiment.notes), "warnings": list(experiment.warnings)}
    return table


def audit(
    source: Any,
    *,
    model: Any = None,
    seed: int | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Audit:
    """Find labels to look at again, and classes that may belong elsewhere in the hierarchy.

    Every row is judged by a model that did not train on it: the held-out rows by the study's own,
    and the training rows in four folds. No test row has a part in what is said of the hierarchy.

    :param source: a `Study` or its file; or a `Dataset` or a sample's name, which is trained first.
    :param model: as for `study`. A study has settled it.
    :param seed: as for `study`. A study has settled it.
    :param jobs: as for `study`.
    :param progress: as for `study`.
    :return: a result with the DataFrames ``suspects``, ``fit``, ``misplaced`` and ``pairs``, and
        with ``study`` and ``notes``. Its ``review(rows, out)`` makes a queue of the suspects, and
        ``edit(policy, *, move, merge, drop_level, progress)`` tries another hierarchy.

    >>> import lbrm
    >>> labels = ["Meat > Beef", "Meat > Lamb", "Fish"] * 20
    >>> labels[0] = "Fish"
    >>> rows = lbrm.read([[1, 0, 0], [0, 1, 0], [0, 0, 1]] * 20, labels)
    >>> lbrm.audit(rows, model="linear").suspects.loc[0, ["label", "instead"]].tolist()
    ['Fish', 'Meat > Beef']
    """
    if isinstance(source, str | os.PathLike) and os.fspath(source).lower().endswith(".lbrm"):
        source = load(source)
    if isinstance(source, Study):
        for name, value in (("model", model), ("seed", seed)):
            if value is not None:
                raise InputError(option(name) + " is for a table. A study has settled it.")
        return audit_study(source, Workers(source.jobs if jobs is None else jobs, progress))
    workers = Workers(-1 if jobs is None else jobs, progress)
    recipe = DEFAULT_MODEL if model is None else model
    study = build_study(_dataset(source), recipe, seed or 0, workers.stage(0, _FIRST_TRAINING))
    return audit_study(study, workers.stage(_FIRST_TRAINING, 1))


def discover(
    source: Any,
    *,
    learner: str = "tree",
    clustering: str = "bayes",
    seed: int = 0,
    jobs: int = -1,
    progress: Progress | None = None,
) -> result.Discovery:
    """Learn a hierarchy from the training rows, by grouping the classes that get confused.

    Each distinct label counts as one class. The idea is from Podolak and Roman, "Risk function
    estimation for subproblems in a hierarchical classifier".

    :param source: a `Dataset`, or a sample's name.
    :param learner: the weak classifier whose mistakes are grouped, "tree" or "logistic".
    :param clustering: how they are grouped, "bayes" or "genetic".
    :param seed: as for `study`.
    :param jobs: as for `study`.
    :param progress: as for `study`.
    :return: a result with the ``hierarchy`` and a ``study`` on it. ``root_error`` and
        ``ensemble_error`` are the shares of test rows that are wrong without and with the groups.
        ``risk_correlation`` compares the estimated and the true risks of the ``subproblems``.

    >>> import lbrm
    >>> rows = lbrm.read([[0], [1], [8], [9]] * 20, ["Beef", "Lamb", "Cod", "Eel"] * 20)
    >>> len(lbrm.discover(rows, jobs=1).hierarchy.leaves)
    4
    """
    return result.discover(
        _dataset(source), learner, Settings(clustering), seed, Workers(jobs, progress)
    )


def predict(
    study: Study,
    rows: Any,
    policy: Policy | None = None,
    *,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    levels: bool = False,
    encoder: str | os.PathLike[str] | None = None,
) -> pd.DataFrame:
    """Answer new rows, each as specifically as the policy allows.

    :param study: a `Study`.
    :param rows: a file, a folder or zip of pictures, a DataFrame, an array, a dict or a list of
        dicts. They are read as the training rows were.
    :param policy: by default the study's saved one.
    :param decimal: the decimal mark, if it is not the training table's.
    :param encoding: as for `read`.
    :param sheet: as for `read`.
    :param levels: also give the likeliest class at each level, with its probability.
    :param encoder: a local folder with the encoder's weights that the study was trained with.
    :return: a DataFrame with every row, in order. After a row's own columns come ``answer``,
        ``depth``, ``probability``, ``reason``, ``needs_review``, ``answer_id``, ``candidate_1`` to
        ``candidate_3`` with their probabilities, and ``warning``. Notes are in ``attrs["notes"]``.

    >>> import lbrm
    >>> import pandas as pd
    >>> study = lbrm.study("foods")
    >>> rows = pd.read_csv("sample_data/foods/foods.csv", nrows=1)
    >>> lbrm.predict(study, rows, study.choose())["answer"].tolist()
    ['Prepared foods > Breakfast cereal > Cold cereal']
    """
    predictor = study.predictor(policy).with_encoder(encoder)
    new = predictor.read(rows, decimal, encoding, sheet)
    answers = pd.concat(predictor.answers(new, Workers(study.jobs), levels))
    answers.attrs["notes"] = new.notes
    return answers.set_axis(
        rows.index if isinstance(rows, pd.DataFrame) else np.arange(len(answers))
    )


def save(
    study: Study, path: str | os.PathLike[str], policy: Policy | None = None, *, rows: bool = True
) -> None:
    """Write a study and its policy to a ``.lbrm`` file. An interrupted save harms no older file.

    :param study: a `Study`.
    :param path: the file to write. If it exists and is no study, it is refused.
    :param policy: by default the study's saved one.
    :param rows: whether the file holds each row's id and values. Without them the study can still
        answer and be explored, but not be trained anew. Its model also loses the words and values
        that only one row had, and a tuned policy is tuned again.

    >>> import lbrm
    >>> study = lbrm.study("foods")
    >>> lbrm.save(study, "foods.lbrm", study.choose(), rows=False)
    """
    with targets.writing(path, targets.STUDY) as stream:
        write_study(study, study.predictor(policy).policy, stream, rows)


def load(path: str | os.PathLike[str]) -> Study:
    """Open a ``.lbrm`` file of this or an earlier release. Nothing in it is unpickled or run.

    :param path: the file.
    :return: a `Study`, whose ``policy`` is the one that was saved.

    >>> import lbrm
    >>> study = lbrm.study("foods")
    >>> lbrm.save(study, "foods.lbrm", study.promise(0.9))
    >>> lbrm.load("foods.lbrm").policy.promise.accuracy
    0.9
    """
    return read_study(path)


def report(
    study: Study,
    path: str | os.PathLike[str],
    policy: Policy | None = None,
    *,
    with_rows: bool = False,
) -> None:
    """Write one HTML file that explains a policy to others, and works offline.

    :param study: a `Study`. The report holds its class names, and risk paths under names such as
        "Row 17".
    :param path: the file to write. If it exists and is no report or lesson, it is refused.
    :param policy: by default the study's saved one.
    :param with_rows: also put in the ids, values and pictures of as many held-out rows as fit in
        3 MB. A sample's are always in.

    >>> import lbrm
    >>> rows = lbrm.read([[0], [5], [9]] * 20, ["Meat > Beef", "Meat > Lamb", "Fish"] * 20)
    >>> study = lbrm.study(rows, model="linear")
    >>> lbrm.report(study, "report.html", study.choose())
    """
    with targets.writing(path, targets.PAGE) as stream:
        stream.write(render_report(study, study.predictor(policy).policy, with_rows).encode())


def _dataset(source: Any) -> Dataset:
    return source if isinstance(source, Dataset) else read(source)
