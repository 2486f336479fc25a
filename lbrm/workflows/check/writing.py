"""A check that also writes a file: a sample to label, or the study with its policy retuned."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from lbrm._utils.errors import InputError, option
from lbrm._utils.parallel import Workers
from lbrm.core.policy import Policy
from lbrm.display.results import Result, Section
from lbrm.studies import targets
from lbrm.workflows.check.checking import check
from lbrm.workflows.check.label_sample import sample_output
from lbrm.workflows.check.result import Check
from lbrm.workflows.saving import save
from lbrm.workflows.sources import as_study


@dataclass(frozen=True, eq=False)
class WrittenCheck(Result):
    check: Check
    sentence: str
    retuned: Policy | None = None

    @property
    def notes(self) -> tuple[str, ...]:
        return self.check.notes

    def figures(self) -> dict[str, Any]:
        figures = self.check.figures()
        if self.retuned:
            figures["retuned"] = {"rule": self.retuned.rule.id, "parameter": self.retuned.parameter}
        return figures

    def sections(self) -> Iterator[Section]:
        return self.check.sections()

    def written(self) -> list[str]:
        return [self.sentence]


def check_and_write(
    source: Any,
    rows: Sequence[Any],
    workers: Workers,
    *,
    out: str | None = None,
    sample: int | None = None,
    retune: bool = False,
    seed: int = 0,
    label: Sequence[str] = (),
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Result:
    """As `check`. Then ``out`` gets a ``sample`` of so many rows, or the retuned study."""
    if sample and retune:
        raise InputError("give only one of " + option("sample") + " and " + option("retune") + ".")
    if bool(sample or retune) != bool(out):
        either = option("sample") + " or " + option("retune")
        raise InputError(option("out") + " goes with " + either + ", and each of those needs it.")
    study = replace(as_study(source), jobs=workers.jobs)
    tables = [study.predictor().table(each, encoding, sheet) for each in rows]
    output = sample_output(study.spec, tables[0], label) if sample else targets.STUDY
    if out:
        targets.check_target(out, output, source, *rows)
    found = check(
        study,
        tables,
        label=label,
        decimal=decimal,
        encoding=encoding,
        sheet=sheet,
        progress=workers.progress,
    )
    if not out:
        return found
    if sample:
        drawn = found.draw(sample, seed)
        targets.check_target(out, output)  # someone may have saved it meanwhile
        drawn.rows.save(out)
        return WrittenCheck(found, f"Wrote a sample to {out}. {drawn.precision_in_words}")
    save(study, out, policy := found.retune())
    return WrittenCheck(found, f"Wrote {out}, with {policy}.", policy)
