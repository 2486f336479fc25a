"""The public functions of the review loop."""

import os
from typing import Any

import pandas as pd

from lbrm._utils.parallel import Progress, Workers
from lbrm.core.policy import Policy
from lbrm.studies.study import Study
from lbrm.workflows.review.coding_index import store_index
from lbrm.workflows.review.keeping import store_only
from lbrm.workflows.review.learning import learn_round
from lbrm.workflows.review.reviewing import Draw, make_queue
from lbrm.workflows.review.starting import project_for
from lbrm.workflows.sources import as_study


def review(
    start: Any,
    rows: Any = None,
    policy: Policy | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    batch: str | None = None,
    audit: int | None = None,
    limit: int | None = None,
    split: int = 1,
    overlap: int = 0,
    seed: int = 0,
    cumulative: bool | None = None,
    progress: Progress | None = None,
    **reading: Any,
) -> pd.DataFrame:
    """Make a queue for people to decide: a random audit, then the rows that need review.

    Rows with the same values are one line. In a project the rows become a batch, and a batch that
    is known goes on: it has the same audit, and lists only what is still open. Lines on which
    people disagree come first, with the column ``earlier_decisions``.

    :param start: a project's folder. Or, to keep nothing, a `Study` or its file, or at the very
        beginning a hierarchy as for `lbrm.read`.
    :param rows: as for `lbrm.predict`. Without them, a project goes on with its ``batch``.
    :param policy: by default the study's saved one.
    :param out: a file to write the queue to as well. A workbook is ready to work in. If the file is
        a queue that holds decisions, a copy of it is kept. A file that is no queue is refused.
    :param batch: its name in the project; by default that of the file, or else the latest.
    :param audit: how many random rows come first, by default 200. Only they can judge or renew a
        promise. A batch's audit can be made larger, and is never drawn again.
    :param limit: the most lines in the whole queue.
    :param split: write so many files for a team, numbered after ``out``, each with its share.
    :param overlap: put so many lines into all of those, to measure how well people agree.
    :param seed: decides which the audit rows are.
    :param cumulative: whether rows that equal those of an earlier batch are those very rows, as in
        an export that grows. It is needed only where ids cannot tell.
    :param progress: as for `lbrm.study`.
    :param reading: ``decimal``, ``encoding`` and ``sheet``, as for `lbrm.read`. With a hierarchy,
        also its ``id``, ``ignore``, ``group``, ``picture``, ``encoder``, ``roles``,
        ``inner_labels``, ``layout``, ``code_column``, ``parent_column``, ``name_column`` and
        ``hierarchy_sheet``.
    :return: a DataFrame with the rows' own columns, ``answer``, ``candidate_1`` to ``candidate_3``,
        ``audit``, an empty ``decision``, the ``rows`` that each line codes, and ``queue_key``.
        Notes are in ``attrs["notes"]``.

    >>> import lbrm
    >>> import pandas as pd
    >>> texts = pd.DataFrame({"text": ["leg of lamb", "minced beef"]})
    >>> queue = lbrm.review(["Meat > Beef", "Meat > Lamb", "Fish"], texts)
    >>> dict(zip(queue["text"], queue["candidate_1"]))["leg of lamb"]
    'Meat > Lamb'
    """
    draw = Draw(batch, audit, limit, seed, cumulative, split, overlap)
    queue = make_queue(start, rows, draw, reading, Workers(progress=progress), policy, out)
    frame = queue.rows.frame_in_place().copy()
    frame.attrs["notes"] = list(queue.notes)
    return frame


def learn(
    start: Any,
    *queues: Any,
    index: Any = None,
    keep_round: bool = False,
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
    :param queues: files or DataFrames, in which some of ``decision`` is filled in. A project keeps
        their decisions, and learns from all that it has. A line on which they disagree is disputed,
        and teaches nothing until someone settles it.
    :param index: a coding index, as for `lbrm.new`. It takes the place of any earlier one.
    :param keep_round: only store the decisions in a project, and give its present round.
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
    :return: a `Study`, with its ``policy``. In a project it is the next round.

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
    project, options = project_for(start, reading)
    terms = {"rule": rule, "alpha": alpha, "parameter": parameter}
    terms |= {"accuracy": accuracy, "confidence": confidence}
    terms |= {"depth": depth, "each_branch": each_branch}
    terms |= {"price_wrong": price_wrong, "price_review": price_review, "prices": prices}
    sources = [one for each in queues for one in (each if isinstance(each, list) else [each])]
    training = terms | {"model": model, "seed": seed}
    workers = Workers(study.jobs if (study := project.study()) else -1, progress)
    if keep_round:
        store_only(project, sources, options, training | {"index": index}, workers)
        return as_study(project)
    if index is not None:
        store_index(project, index, [])
    return learn_round(project, sources, options, training, workers).study
