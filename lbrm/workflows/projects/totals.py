"""A batch's totals for every class, corrected by its audit, and their change since another."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Floats
from lbrm._utils.errors import InputError, count, option, quote, within
from lbrm._utils.notes import as_warning
from lbrm._utils.parallel import Progress, Workers
from lbrm.core.intervals import Estimate
from lbrm.core.totals import estimate, rows_to_halve
from lbrm.display.numbers import share_in_words
from lbrm.display.results import Drawing, Heading, Paragraph, Result, Section, Table
from lbrm.io.cells import as_text, fold, map_distinct, tidy
from lbrm.io.columns.numbers import fit_numbers, read_numbers
from lbrm.io.columns.splitting import read_groups
from lbrm.io.labels.lookup import NodeLookup
from lbrm.io.tables.table import Table as Rows
from lbrm.project.batches import Batch
from lbrm.project.project import Project
from lbrm.studies import targets
from lbrm.workflows.projects.coding import UNCODABLE, Coded
from lbrm.workflows.projects.estimating import Domains, sums_by_domain, unspoilt_round
from lbrm.workflows.projects.totals_chart import domain_total, totals_chart
from lbrm.workflows.sources import as_project

COLUMNS = ("class", "depth", "counted", "share", "low", "high", "rows", "class_id")
CHANGE = ("change", "change_margin")
OUTPUT = targets.table_ending_in("a table of totals", COLUMNS, (*COLUMNS, *CHANGE))
_MOST_CELLS = 5_000_000
_MOST_DRAWN = 12  # domains


@dataclass(frozen=True, eq=False, repr=False)
class Totals(Result):
    """What `lbrm.totals` returns."""

    table: pd.DataFrame
    batch: Batch
    #: The audit's rows that are decided.
    audit_rows: int
    is_all_decided: bool
    #: The table's column of domains, and the batch's column of weights.
    by: str | None
    weight: str | None
    notes: tuple[str, ...]
    #: The batch with which it is compared.
    since: str | None = None
    path: str = ""

    def __repr__(self) -> str:
        return f"Totals({self.batch.name!r}, by {count(self.audit_rows, 'audit row')})"

    @property
    def more_audit_rows(self) -> int:
        """So many more would halve a margin."""
        return 0 if self.is_all_decided else rows_to_halve(self.audit_rows, self.batch.rows)

    def figures(self) -> dict[str, Any]:
        records = self.table.astype(object).where(self.table.notna(), None).to_dict("records")
        return {
            "batch": self.batch.name,
            "rows": self.batch.rows,
            "audit_rows": self.audit_rows,
            "more_audit_rows": self.more_audit_rows,
            "since": self.since,
            "totals": records,
        }

    def sections(self) -> Iterator[Section]:
        what = quote(self.weight) if self.weight else "the rows"
        yield Paragraph(
            f"This is each class’s share of {what} of {quote(self.batch.name)}, with its 95% "
            f"interval. {count(self.audit_rows, 'audit row corrects', 'audit rows correct')} the "
            "count, so report the estimate."
            + (f" Changes are since {quote(self.since)}." if self.since else "")
        )
        domains = list(self.table.groupby(self.by, sort=False)) if self.by else [("", self.table)]
        widest = max(own["high"].max() for _, own in domains[:_MOST_DRAWN])
        for name, own in domains[:_MOST_DRAWN]:
            if self.by:
                total = domain_total(own)
                yield Heading(f"{self.by}: {name or '(blank)'}, with {total:,.0f} in all")
            yield Drawing(totals_chart(own, widest), Table(_top_branches(own), "The top branches"))
        if len(domains) > _MOST_DRAWN:
            yield Paragraph(f"The file has all {len(domains):,} values of {quote(self.by)}.")
        if more := self.more_audit_rows:
            how: str = "review the batch with " + option("audit", str(self.audit_rows + more))
            if self.audit_rows + more <= self.batch.audit_rows:
                how = "go on with its audit"
            words = f"About {count(more, 'more audit row')} would halve the margins: " + how + "."
            yield Paragraph(words, is_quiet=True)

    def written(self) -> Iterator[str]:
        if self.path:
            yield f"Wrote the totals of every class to {self.path}."


def _top_branches(table: pd.DataFrame) -> pd.DataFrame:
    top = table[table["depth"] == 1]
    shares = map(Estimate._make, top[["share", "low", "high"]].to_numpy())
    shown = pd.DataFrame({"Class": top["class"], "Counted": top["counted"].map("{:,.0f}".format)})
    shown["Estimated"] = top["rows"].map("{:,.0f}".format)
    shown["Share"] = list(map(share_in_words, shares))
    if "change" in top:
        changes = top[list(CHANGE)].to_numpy() * 100
        shown["Change, in points"] = [
            "new" if np.isnan(change) else f"{change:+.1f} ± {margin:.1f}"
            for change, margin in changes
        ]
    return shown


def totals(
    project: str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    *,
    batch: str | Sequence[str] | None = None,
    by: str | None = None,
    weight: str | None = None,
    progress: Progress | None = None,
) -> Totals:
    """Estimate every class's share of a batch, at every level, with a 95% interval.

    Counting a model's answers misleads, since it stops and errs more in some branches. The batch's
    audit corrects that, by the difference estimator. The intervals are void if its decisions
    are not true. They say nothing of rows outside the batch.

    :param project: its folder.
    :param out: a file to write the table to.
    :param batch: its name; by default the latest. It is compared with the one before it, if that
        has an audit. Of two names, the second is compared with the first.
    :param by: a column, such as a region, for each of whose values the totals are given.
    :param weight: a column with a survey's weights, or with an amount such as spending.
    :param progress: as for `lbrm.study`.

    The result has:

    - ``table``, a DataFrame with ``class``, ``depth``, the rows ``counted`` in the coded file,
      ``share``, ``low``, ``high``, the estimated ``rows`` and ``class_id``; and with two batches,
      ``change`` and ``change_margin``.
    - ``more_audit_rows``, which would halve a margin.
    - ``figures()``, which gives what ``lbrm totals --json`` prints.

    >>> import lbrm
    >>> import pandas as pd
    >>> _ = lbrm.new("dishes", ["Meat > Beef", "Meat > Lamb", "Fish"])
    >>> texts = pd.DataFrame({"text": [f"beef dish {number}" for number in range(12)]})
    >>> queue = lbrm.review("dishes", texts)
    >>> _ = lbrm.learn("dishes", queue.assign(decision=["Beef", "Beef", "Lamb", "Fish"] * 3))
    >>> lbrm.totals("dishes").table["share"].tolist()
    [0.75, 0.5, 0.25, 0.25]
    """
    if out is not None:
        targets.check_target(out, OUTPUT)
    names = [batch] if isinstance(batch, str) else list(batch or ())
    opened = as_project(project)
    found = estimate_totals(opened, names, by, weight, Workers(progress=progress))
    if out is None:
        return found
    notes = (*found.notes, *targets.write_table(out, OUTPUT, [found.table], len(found.table)))
    return replace(found, notes=notes, path=os.fspath(out))


def estimate_totals(
    project: Project, names: Sequence[str], by: str | None, weight: str | None, workers: Workers
) -> Totals:
    if len(names) > 2:
        raise InputError("give one batch, or two to compare.")
    *named, own = list(map(project.batches.named, names)) or [project.batches.named(None)]
    of_batch = partial(_of_batch, project, by=by, weight=weight, workers=workers)
    found = of_batch(own)
    if named:
        return _with_change(found, of_batch(named[0]))
    if not (before := [each for each in project.batches if each.is_whole and each.id < own.id]):
        return found
    try:
        return _with_change(found, of_batch(before[-1]))
    except InputError as reason:
        return replace(found, notes=(*found.notes, "No change is given: " + reason.message))


def _of_batch(
    project: Project, batch: Batch, by: str | None, weight: str | None, workers: Workers
) -> Totals:
    if not batch.is_whole:
        raise InputError(
            f"the project has only a queue’s lines of {quote(batch.name)}, and totals need all the "
            "rows. Review the rows themselves in this project."
        )
    coded, notes = Coded.of(project, batch, workers), list[str]()
    lines, tree, audit_rows = coded.lines, coded.hierarchy, int(coded.lines.draws.sum())
    if not (batch.rows and (audit_rows or lines.is_resolved.all())):
        raise InputError(
            f"the batch {quote(batch.name)} has no decided audit, and a count that none corrects "
            "would mislead. Review the batch with " + option("audit", "300") + ", decide the "
            "audit’s lines, and hand them back."
        )
    domains = _domains(project, coded, by, weight, notes)
    if len(domains.names) * len(tree) > _MOST_CELLS:
        raise InputError(f"{quote(by)} has {len(domains.names):,} values, which are too many.")
    if not (number := unspoilt_round(project, batch)) and not lines.is_resolved.all():
        notes.append("There was no model before this batch, so none narrows the margins.")
    if lines.skipped:
        words = f"Skipped in the midst of the audit: {count(lines.skipped, 'row')}."
        notes.append(as_warning(f"{words} The intervals are wider until those are decided."))
    skipped_share = lines.skipped / max(lines.skipped + audit_rows, 1)
    study = project.study(number) if number else None
    classes = pd.DataFrame(
        {
            "class": [*tree.paths, UNCODABLE],
            "depth": [*tree.levels, 1],
            "class_id": [*NodeLookup(tree).codes, ""],
        }
    )
    is_uncodable = (lines.resolved["state"] == UNCODABLE).to_numpy()
    counts = np.column_stack(
        [(domains.weights @ tree.ancestors[coded.nodes]).toarray(), domains.weights @ is_uncodable]
    )
    tables, every = [], sums_by_domain(project, lines, domains, study, workers)
    for name, counted, sums in zip(domains.names, counts, every, strict=True):
        if sums.total:
            shares = estimate(tree, sums, skipped_share)
            own = classes.assign(
                counted=counted, **shares._asdict(), rows=shares.share * sums.total
            )
            own = own.iloc[1 : len(own) if is_uncodable.any() else -1][list(COLUMNS)]
            tables.append(own.set_index(pd.Index([name] * len(own))))
    table = pd.concat(tables).astype({"counted": float if weight else int})
    by = f"input {by}" if by in (*COLUMNS, *CHANGE) else by
    table = table.reset_index(drop=not by, names=by)
    return Totals(table, batch, audit_rows, bool(lines.is_resolved.all()), by, weight, tuple(notes))


def _domains(
    project: Project, coded: Coded, by: str | None, weight: str | None, notes: list[str]
) -> Domains:
    batch, study = coded.lines.batch, project.study()
    group = study.spec.group if study else project.beginning.options.group
    names, groups = pd.Series([""] * batch.rows), None
    weights: Floats = np.ones(batch.rows)
    if by or weight or group:
        rows = project.batches.table(batch, as_it_came=True)
        groups = read_groups([rows], group, [])
        with within(batch.name):
            if by:  # each value as it was first spelt
                names = map_distinct(as_text(rows.column(rows.find(by))), tidy)
                names = names.groupby(map_distinct(names, fold)).transform("first")
            if weight:
                weights = _weights(rows, rows.find(weight), batch.decimal, notes)
    return Domains.of(coded.lines, names, weights, groups)


def _weights(rows: Rows, column: str, decimal: str | None, notes: list[str]) -> Floats:
    if column in rows.block_names:
        weights = rows.column(column).to_numpy(float)
    else:
        try:
            (weights,) = read_numbers(rows, fit_numbers(rows, [column], decimal), decimal, notes)
        except InputError as fault:
            raise InputError(
                fault.message + " Do that by reviewing the batch’s file again."
            ) from None
    if len(faulty := np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))):
        raise InputError(
            f"a weight is a number from 0 up, and {quote(column)} has none in "
            f"{count(len(faulty), 'row')}, such as {rows.place(faulty[0])}."
        )
    if not weights.any():
        raise InputError(f"every weight in {quote(column)} is 0.")
    return weights


def _with_change(now: Totals, earlier: Totals) -> Totals:
    """The two audits are independent, so their margins add in squares."""
    table, keys = now.table, [*filter(None, [now.by]), "class"]

    def by_key(each: pd.DataFrame) -> pd.DataFrame:
        named = each.assign(**{name: each[name].map(fold) for name in keys[:-1]})
        return named.set_index([*keys, named.groupby(keys).cumcount()])

    before = by_key(earlier.table).reindex(by_key(table).index).set_axis(table.index)
    sides = (np.maximum(x["high"] - x["share"], x["share"] - x["low"]) for x in (table, before))
    table = table.assign(change=table["share"] - before["share"], change_margin=np.hypot(*sides))
    return replace(now, table=table, since=earlier.batch.name)
