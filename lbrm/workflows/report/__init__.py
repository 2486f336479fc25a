"""A decision in words and tables, for the Decide page and for the one-file report."""

import os
from typing import Any

from lbrm.core.policy import Policy
from lbrm.display.results import Written
from lbrm.studies import targets
from lbrm.studies.naming import called
from lbrm.studies.study import Study
from lbrm.workflows.report.page import render_report
from lbrm.workflows.sources import as_study


def report(
    study: Study | str | os.PathLike[str],
    path: str | os.PathLike[str],
    policy: Policy | None = None,
    *,
    with_rows: bool = False,
) -> None:
    """Write one HTML file that explains a policy to others, and works offline.

    :param study: a `Study`, or its file. The report holds its class names, and risk paths under
        names such as "Row 17".
    :param path: the file to write. If it exists and is no report or lesson, it is refused.
    :param policy: by default the study's saved one.
    :param with_rows: also put in the ids, values and pictures of as many held-out rows as fit in
        3 MB. A sample's are always in.

    >>> import lbrm
    >>> rows = lbrm.read([[0], [5], [9]] * 20, ["Meat > Beef", "Meat > Lamb", "Fish"] * 20)
    >>> study = lbrm.study(rows, model="linear")
    >>> lbrm.report(study, "report.html", study.choose())
    """
    write_report(study, path, policy, with_rows=with_rows)


def write_report(
    source: Any,
    out: str | os.PathLike[str],
    policy: Policy | None = None,
    *,
    with_rows: bool = False,
    name: str | None = None,
    noun: str | None = None,
) -> Written:
    """As `report`, with what the page calls the study and its rows."""
    targets.check_target(out, targets.PAGE, source)
    study = called(as_study(source), name, noun)
    with targets.writing(out, targets.PAGE) as stream:
        stream.write(render_report(study, study.predictor(policy).policy, with_rows).encode())
    return Written([f"Wrote {out}."])
