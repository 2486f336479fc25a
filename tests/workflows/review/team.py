"""A team that knows every row's true class."""

import numpy as np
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


JOBS = {
    "Health > Nurses": ["nurse", "midwife", "carer"],
    "Health > Doctors": ["doctor", "surgeon", "physician"],
    "Trades > Builders": ["builder", "mason", "roofer"],
    "Trades > Drivers": ["driver", "courier", "trucker"],
    "Office > Clerks": ["clerk", "typist", "cashier"],
    "Office > Managers": ["manager", "director", "chief"],
}


def _all_titles(number=3_000):
    """Each with its class. A third has a word of another class, or one that says nothing."""
    random, classes, titles = np.random.default_rng(0), list(JOBS), {}
    words = ["".join(random.choice(list("aeioulmnrst"), 6)) for _ in range(400)]
    while len(titles) < number:
        own, luck = random.choice(classes), random.random()
        noun = random.choice(JOBS[random.choice(classes) if luck < 0.15 else own])
        noun = "worker" if luck > 0.85 else noun
        titles.setdefault(" ".join([*random.choice(words, 2), noun]), str(own))
    return pd.Series(titles)


TITLES = _all_titles()


def job_titles(rows, seed):
    """As people's are: a few are very common (Zipf), and their letter case and spacing vary."""
    random, chances = np.random.default_rng(seed), 1 / np.arange(1, len(TITLES) + 1)
    drawn = random.choice(TITLES.index, rows, p=chances / chances.sum())
    spelt = [
        title.upper() if luck < 0.1 else title.replace(" ", "  ") if luck < 0.2 else str(title)
        for title, luck in zip(drawn, random.random(rows), strict=True)
    ]
    return pd.DataFrame({"title": spelt})


def true_class(titles):
    return titles.str.lower().str.split().str.join(" ").map(TITLES)


def coded(queue):
    return queue.assign(decision=true_class(queue["title"]))
