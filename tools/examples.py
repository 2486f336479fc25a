"""Write the tutorial's files from the foods sample, whose labels stand in for a team's."""

import tempfile
from pathlib import Path

import pandas as pd

import lbrm

PROJECT = Path(__file__).parent.parent
FOLDER = PROJECT / "examples"
_LABELLED_ROWS, _LINES = 1_200, 600


def main() -> None:
    foods = pd.read_csv(PROJECT / "sample_data/foods/foods.csv").sample(frac=1, random_state=0)
    foods[:_LABELLED_ROWS].to_csv(FOLDER / "january.csv", index=False)
    foods[_LABELLED_ROWS:].drop(columns="category").to_csv(FOLDER / "february.csv", index=False)
    with tempfile.TemporaryDirectory() as folder:
        lbrm.new(folder, FOLDER / "january.csv", label="category", id="name", accuracy=0.9)
        queue = lbrm.review(folder, FOLDER / "february.csv", limit=_LINES)
    queue["decision"] = queue["name"].map(foods.set_index("name")["category"])
    queue.to_csv(FOLDER / "filled-queue.csv", index=False)


if __name__ == "__main__":
    main()
