"""A team that knows every row's true class."""

import pandas as pd

from tests.conftest import PROJECT


def diagnoses():
    """Shuffled, with each row's path as its ``truth``."""
    table = pd.read_csv(PROJECT / "sample_data/diagnoses/diagnoses.csv").sample(
        frac=1, random_state=0
    )
    truth = table["chapter"] + " > " + table["block"]
    return pd.DataFrame({"phrase": table["phrase"], "truth": truth}).drop_duplicates("phrase")


def decide(queue, table, by="sku", truth="category"):
    return queue.assign(decision=queue[by].map(table.set_index(by)[truth]))


def unlabelled(table):
    return table.drop(columns="category")
