"""Tables as CSV and LaTeX, in which users' text stays text."""

import re
from collections.abc import Iterable

import pandas as pd

from lbrm.core.hierarchy import Hierarchy

_FORMULA = r"(?=\s*[=+\-@]|[\t\r])(?![-+]?[\d.]+\Z)"
_LATEX = str.maketrans(
    {mark: "\\" + mark for mark in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": "$<$", ">": "$>$", "±": r"$\pm$", "α": r"$\alpha$", "β": r"$\beta$"}
    | {"λ": r"$\lambda$", "−": "$-$", "’": "'", "–": "--"}
)


def _guard(cell: object) -> object:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    return "'" + cell if isinstance(cell, str) and re.match(_FORMULA, cell) else cell


def unguard(cell: str) -> str:
    """
    >>> unguard(_guard("=1+1")), unguard("'tis")
    ('=1+1', "'tis")
    """
    return re.sub("^'" + _FORMULA, "", cell)


def to_csv(frame: pd.DataFrame, header: bool = True) -> bytes:
    frame = frame.copy()
    for name in frame.columns:
        if frame[name].dtype.kind not in "iufb":
            cells = frame[name].astype(object)
            frame[name] = cells.map({cell: _guard(cell) for cell in cells.unique()})
    return frame.rename(columns=_guard).to_csv(index=False, header=header).encode()


def to_latex(frame: pd.DataFrame, caption: str) -> str:
    """A table that needs no package."""

    def line(cells: Iterable[object]) -> str:
        return " & ".join(str(cell).translate(_LATEX) for cell in cells) + r" \\"

    rows = frame.map(lambda cell: f"{cell:.4g}" if isinstance(cell, float) else cell)
    return "\n".join(
        [
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{caption.translate(_LATEX)}}}",
            rf"\begin{{tabular}}{{l{'r' * (frame.shape[1] - 1)}}}",
            r"\hline",
            line(frame.columns),
            r"\hline",
            *map(line, rows.to_numpy()),
            r"\hline",
            r"\end{tabular}",
            r"\end{table}",
            "",
        ]
    )


def edge_list(hierarchy: Hierarchy) -> pd.DataFrame:
    """Parent and child, as ``--hierarchy`` reads them; with names, if any differs from its id."""
    keys = [node_id or name for node_id, name in zip(hierarchy.ids, hierarchy.names, strict=True)]
    edges = pd.DataFrame(
        [
            (keys[parent], keys[child], hierarchy.names[child])
            for child, above in enumerate(hierarchy.parents)
            for parent in above
        ],
        columns=["parent", "child", "name"],
    )
    return edges.drop(columns="name") if edges["child"].equals(edges["name"]) else edges
