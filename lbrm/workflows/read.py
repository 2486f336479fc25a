"""Reading labelled rows, from a file, a sample or memory."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lbrm._utils.errors import InputError, quote, suggest
from lbrm._utils.parallel import Progress, Workers
from lbrm.dataset import matching
from lbrm.dataset.dataset import Dataset
from lbrm.io.options import Options
from lbrm.io.samples import SAMPLES, read_sample, sample_source
from lbrm.io.source import read_dataset, read_labels_alone
from lbrm.io.tables.formats import read_labelled, read_table
from lbrm.project.project import is_project
from lbrm.studies.study import Study
from lbrm.workflows.sources import as_study


def read(
    source: Any,
    y: Any = None,
    *,
    label: str | Sequence[str] = (),
    hierarchy: Any = None,
    id: str | None = None,
    ignore: str | Sequence[str] = (),
    split: str | None = None,
    test: Any = None,
    group: str | None = None,
    shares: str | Sequence[float] | None = None,
    split_like: Study | str | os.PathLike[str] | None = None,
    picture: str | None = None,
    encoder: str | os.PathLike[str] | None = None,
    probabilities: bool = False,
    logits: bool = False,
    normalise: bool = False,
    calibrate: bool | None = None,
    answer: str | Sequence[str] = (),
    sureness: str | Sequence[str] = (),
    roles: Mapping[str, str] | None = None,
    layout: str | None = None,
    code_column: str | None = None,
    parent_column: str | None = None,
    name_column: str | None = None,
    hierarchy_sheet: str | None = None,
    separator: str | None = None,
    keep_na: bool = False,
    cut_gaps: bool = False,
    inner_labels: str = "unknown",
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    progress: Progress | None = None,
) -> Dataset:
    """Read labelled rows, and their hierarchy, into a `Dataset`.

    Whatever was repaired or set aside is in the result's ``notes``. Input that can be read in two
    ways raises `InputError`, which names the option that settles it.

    :param source: a sample's name, a file, a folder or zip of pictures, a DataFrame, an array or a
        sparse matrix.
    :param y: the labels, if they are not a column; one a row, or one column a level.
    :param label: the column of labels, or the level columns from the top down.
    :param hierarchy: a file, a `Hierarchy`, a DataFrame, a networkx graph, or nested dicts and
        lists. Without it the labels give the hierarchy.
    :param id: the column that names each row.
    :param ignore: columns that no model may see.
    :param split: a column that says train, validation or test.
    :param test: a second table, of test rows.
    :param group: the column of a patient or a product, whose rows must stay in one part.
    :param shares: the sizes of the train, validation and test parts, such as (80, 10, 10).
    :param split_like: an earlier study, or its file. The rows that it has keep their parts.
    :param picture: the column that names each row's picture.
    :param encoder: a pretrained network for the pictures or the texts, as a name on Hugging Face or
        a local folder.
    :param probabilities: the other columns are your own model's probabilities, one for each leaf.
        Nothing is trained then.
    :param logits: likewise, before the softmax.
    :param normalise: likewise, but they need not sum to 1. Each row is divided by its sum.
    :param calibrate: whether a study fits one temperature to those scores, on rows that tune
        nothing else. By default it does where that is a clear gain.
    :param answer: the column of a language model's answers; or several, for sampled answers or for
        one at each level. A cell may be a list. A study learns how far to trust them.
    :param sureness: the column or columns of its stated confidence, as words, numbers or
        log-probabilities.
    :param roles: a dict from a column to "number", "category" or "text", where the guess is wrong.
    :param layout: the layout of the hierarchy's file, or else of the labels, where it is not
        recognised.
    :param code_column: the column of codes or ids in the hierarchy's table.
    :param parent_column: the column of parents in that table.
    :param name_column: the column of names in that table.
    :param hierarchy_sheet: the workbook's sheet that holds the hierarchy.
    :param separator: what joins the names of a path, or "none".
    :param keep_na: a trailing NA is a class, not an unknown rank.
    :param cut_gaps: a label with an empty level in the middle ends above it.
    :param inner_labels: what a label above a leaf means. "unknown" is not known further down, and
        "other" is this class but none of its children.
    :param decimal: the decimal mark, "." or ",", where the numbers leave it open.
    :param encoding: the encoding of text files that are not UTF-8, UTF-16 or Windows-1252.
    :param sheet: the workbook's sheet that holds the rows.
    :param progress: hears of an encoder's work, as in `study`.

    >>> import lbrm
    >>> dataset = lbrm.read([[0.1], [0.9]], ["Meat > Beef", "Fish"])
    >>> dataset.hierarchy.names
    ('All', 'Fish', 'Meat', 'Beef')
    >>> len(lbrm.read("sample_data/foods/foods.csv", label="category", id="name"))
    3313
    """
    options = Options(
        label=label,
        hierarchy=hierarchy,
        id=id,
        ignore=ignore,
        split=split,
        test=test,
        group=group,
        shares=shares,
        picture=picture,
        encoder=encoder,
        probabilities=probabilities,
        logits=logits,
        normalise=normalise,
        calibrate=calibrate,
        answer=answer,
        sureness=sureness,
        roles=dict(roles or {}),
        layout=layout,
        code_column=code_column,
        parent_column=parent_column,
        name_column=name_column,
        hierarchy_sheet=hierarchy_sheet,
        separator=separator,
        keep_na=keep_na,
        cut_gaps=cut_gaps,
        inner_labels=inner_labels,
        decimal=decimal,
        encoding=encoding,
        sheet=sheet,
    )
    return Source(source, options, split_like, y).read(progress)


@dataclass(frozen=True, eq=False)
class Source:
    """The arguments of `read`. Reading may take long, so an operation refuses what it can first."""

    rows: Any
    options: Options
    split_like: Any = None
    y: Any = None

    def read(self, progress: Progress | None = None) -> Dataset:
        earlier = None if self.split_like is None else as_study(self.split_like)
        dataset = _read(self.rows, self.y, self.options, Workers(progress=progress))
        if earlier is None:
            return dataset
        return matching.split_like(dataset, earlier.dataset, earlier.split, earlier.seed)

    @property
    def is_encoded(self) -> bool:
        """Whether reading it may run a pretrained network."""
        name = str(self.rows)
        may_be_pictures = os.path.isdir(name) or name.lower().endswith(".zip")  # noqa: PTH112
        return bool(self.options.encoder or self.options.picture or may_be_pictures)

    def labels_alone(self) -> Dataset:
        rows, options = self.rows, self.options
        if rows in SAMPLES and not os.path.isfile(rows):  # noqa: PTH113
            rows, card = sample_source(rows)
            options = options.with_defaults(vars(card))
        return read_labels_alone(rows, options)


def _read(source: Any, y: Any, options: Options, workers: Workers) -> Dataset:
    if is_project(source):
        raise InputError(
            f"{source}: it is a project, and labelled rows are wanted here. “lbrm labels” writes "
            "those of a project."
        )
    if isinstance(source, str) and not os.path.isfile(source):  # noqa: PTH113  (names may be overlong)
        if source in SAMPLES:
            sample = read_sample(source, options, workers)
            if not Path(source).is_dir():
                return sample
            hidden = f"This is the sample {source}. For the folder of that name, give ./{source}."
            return replace(sample, notes=(*sample.notes, hidden))
        if not (Path(source).suffix or os.path.isdir(source)):  # noqa: PTH112
            raise InputError(
                f"there is no file or sample {quote(source)}.{suggest(source, SAMPLES)} "
                f"The samples are {', '.join(SAMPLES)}."
            )
    if y is not None:
        source, label = read_labelled(read_table(source, options.encoding, options.sheet), y)
        options = replace(options, label=label)
    return read_dataset(source, options, workers)


def as_dataset(source: Any, progress: Progress | None = None) -> Dataset:
    """From a `Dataset`, a `Source` or a sample's name."""
    if isinstance(source, Source):
        return source.read(progress)
    return source if isinstance(source, Dataset) else read(source, progress=progress)


def input_files(source: Any) -> list[Any]:
    """What an output must not replace, for `targets.check_target`."""
    if isinstance(source, Source):
        return [source.rows, source.options.hierarchy, source.options.test, source.split_like]
    return [source]
