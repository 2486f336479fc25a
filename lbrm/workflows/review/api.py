"""The public functions of the review loop."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from lbrm._utils.errors import InputError, option
from lbrm._utils.parallel import Progress, Workers
from lbrm.core.policy import Policy
from lbrm.io.options import COLUMNS, HIERARCHY, READING, Options
from lbrm.studies import targets
from lbrm.studies.file import read_study
from lbrm.studies.study import Study
from lbrm.workflows.review import learning
from lbrm.workflows.review.beginning import first_queue
from lbrm.workflows.review.drawing import AUDIT_ROWS, draw_queue


def review(
    start: Any,
    rows: Any,
    policy: Policy | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    audit: int = AUDIT_ROWS,
    limit: int | None = None,
    seed: int = 0,
    progress: Progress | None = None,
    **reading: Any,
) -> pd.DataFrame:
    """Make a queue of rows for people to decide: random audit rows, then those that need review.

    :param start: a `Study` or its file; or, at the very beginning, a hierarchy as for `lbrm.read`.
    :param rows: as for `lbrm.predict`.
    :param policy: by default the study's saved one.
    :param out: a file to write the queue to as well. A workbook is ready to work in. If the file is
        a queue that holds decisions, a copy of it is kept. A file that is no queue is refused.
    :param audit: how many random rows come first. Only they can judge or renew a promise.
    :param limit: the most rows in the whole queue.
    :param seed: decides which the audit rows are.
    :param progress: as for `lbrm.study`.
    :param reading: ``decimal``, ``encoding`` and ``sheet``, as for `lbrm.read`. With a hierarchy,
        also its ``id``, ``ignore``, ``group``, ``picture``, ``encoder``, ``roles``,
        ``inner_labels``, ``layout``, ``code_column``, ``parent_column``, ``name_column`` and
        ``hierarchy_sheet``.
    :return: a DataFrame with the rows' own columns, ``answer``, ``candidate_1`` to ``candidate_3``,
        ``audit``, an empty ``decision`` and ``queue_key``. Notes are in ``attrs["notes"]``.

    >>> import lbrm
    >>> import pandas as pd
    >>> texts = pd.DataFrame({"text": ["leg of lamb", "minced beef"]})
    >>> queue = lbrm.review(["Meat > Beef", "Meat > Lamb", "Fish"], texts)
    >>> dict(zip(queue["text"], queue["candidate_1"]))["leg of lamb"]
    'Meat > Lamb'
    """
    study, options = _start(start, reading)
    if out is not None:
        targets.check_target(out, targets.queue(not study or bool(study.spec.picture)), start, rows)
    workers = Workers(study.jobs if study else -1, progress)
    if study:
        queue = draw_queue(study, policy, rows, options, audit, limit, seed, workers)
    else:
        queue = first_queue(rows, options, audit, limit, seed, workers)
    kept = [] if out is None else queue.save(out)
    frame = queue.rows.frame_in_place().copy()
    frame.attrs["notes"] = [*queue.notes, *kept]
    return frame


def learn(
    start: Any,
    *queues: Any,
    model: Any = None,
    rule: str | None = None,
    alpha: float | None = None,
    parameter: float | None = None,
    accuracy: float | None = None,
    confidence: float | None = None,
    depth: int | str | None = None,
    each_branch: bool | None = None,
    price_wrong: float | None = None,
    price_review: float | None = None,
    prices: Any = None,
    seed: int | None = None,
    progress: Progress | None = None,
    **reading: Any,
) -> Study:
    """Train the next study with the queues' decisions, and tune its ``policy`` anew.

    The model, the seed and each term of the goal stay as they are in ``start``, unless one is given
    here.

    A promise is renewed on the audit rows, by Learn then Test, as in `Study.promise`. If it cannot
    be, the policy has none, ``notes`` say how many more rows that takes, and the next round tries
    again. Besides what voids any promise, it is void if the audit rows are no random draw of the
    rows to come, as when an earlier queue has taken their file's hard rows.

    :param start: as for `review`. A study must have its rows.
    :param queues: files or DataFrames, in which some of ``decision`` is filled in.
    :param model: as for `lbrm.study`.
    :param rule: as for `Study.choose`.
    :param alpha: as for `Study.choose`.
    :param parameter: as for `Study.choose`.
    :param accuracy: as for `Study.promise`.
    :param confidence: as for `Study.promise`.
    :param depth: as for `Study.promise`.
    :param each_branch: as for `Study.promise`.
    :param price_wrong: as for `Study.choose`.
    :param price_review: as for `Study.choose`.
    :param prices: as for `Study.choose`.
    :param seed: as for `lbrm.study`.
    :param progress: as for `lbrm.study`.
    :param reading: as for `review`.
    :return: a `Study`, with its ``policy``.

    >>> import lbrm
    >>> import pandas as pd
    >>> classes = ["Meat > Beef", "Meat > Lamb", "Fish"]
    >>> kinds = ["beef", "lamb", "fish"] * 20
    >>> texts = [f"{kind} dish {number}" for number, kind in enumerate(kinds)]
    >>> queue = lbrm.review(classes, pd.DataFrame({"text": texts}))
    >>> queue["decision"] = queue["text"].str.split().str[0]
    >>> len(lbrm.learn(classes, queue).dataset)
    60
    """
    study, options = _start(start, reading)
    terms = {"rule": rule, "alpha": alpha, "parameter": parameter}
    terms |= {"accuracy": accuracy, "confidence": confidence}
    terms |= {"depth": depth, "each_branch": each_branch}
    terms |= {"price_wrong": price_wrong, "price_review": price_review, "prices": prices}
    sources = [one for each in queues for one in (each if isinstance(each, list) else [each])]
    workers = Workers(study.jobs if study else -1, progress)
    return learning.learn(study, sources, options, terms, workers, model, seed).study


def _start(start: Any, reading: Mapping[str, Any]) -> tuple[Study | None, Options]:
    if isinstance(start, str | os.PathLike) and os.fspath(start).lower().endswith(".lbrm"):
        start = read_study(start)
    for name in reading:
        if name not in (*READING, *COLUMNS, "roles", *HIERARCHY):
            raise TypeError(f"unexpected keyword argument {name!r}")
        if isinstance(start, Study) and name not in READING:
            raise InputError(option(name) + " is for the first round. A study has settled it.")
    if isinstance(start, Study):
        return start, Options(**reading)
    ignore: str | Sequence[str] = reading.get("ignore", ())
    ignored = (ignore,) if isinstance(ignore, str) else tuple(ignore)
    return None, Options(**{**reading, "hierarchy": start, "ignore": ignored})
