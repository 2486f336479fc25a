"""The rows that a person must finish, dearest first."""

import pandas as pd

from lbrm.core.hierarchy import Hierarchy
from lbrm.core.policy import Policy
from lbrm.core.prices import Prices
from lbrm.studies.answers import answer_table
from lbrm.studies.study import Study


def held_out_answers(study: Study, policy: Policy) -> pd.DataFrame:
    """As `lbrm.predict` would give them, by each row's position in the dataset."""
    answers = pd.concat([answer_table(policy, beliefs) for beliefs in study.test.beliefs()])
    answers.insert(0, "row", study.dataset.titles(study.test.rows))
    return answers.set_axis(study.test.rows)


def review_queue(answers: pd.DataFrame, tree: Hierarchy, prices: Prices | None) -> pd.DataFrame:
    """With each row's ``review_price``; without prices, that is its share of a whole review.

    Of equally dear rows, the one whose likeliest leaf is least likely comes first.
    """
    of_path = dict(zip(tree.paths, (prices or Prices(0, 1)).stop_prices(tree), strict=True))
    queue = answers[answers["needs_review"].astype(bool)]
    queue = queue.assign(review_price=queue["answer"].map(of_path))
    order = ["review_price", "candidate_1_probability"]
    return queue.sort_values(order, ascending=[False, True], kind="stable")
