"""What a user may say about a source."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple

INNER_LABELS = ("unknown", "other")


class Wording(NamedTuple):
    """An option's flag and its control on the Data page are both made from this."""

    label: str
    help: str
    #: What stands for its value in the command's help; "" for a flag that takes none.
    value: str = ""


def _option(default: Any, label: str, help: str, value: str = "") -> Any:
    return field(default=default, metadata={"wording": Wording(label, help, value)})


@dataclass(frozen=True)
class Options:
    """The keyword arguments of `lbrm.read`."""

    label: Sequence[str] = _option((), "Label", "The labels; repeat it for level columns.", "COL")
    hierarchy: Any = _option(
        None, "Hierarchy file", "The hierarchy, if the labels do not give it.", "FILE"
    )
    id: str | None = _option(None, "Id", "Names each row.", "COL")
    ignore: Sequence[str] = _option((), "Ignored", "Hide a column from the model.", "COL")
    split: str | None = _option(None, "Split", "Says train, validation or test.", "COL")
    test: Any = _option(None, "Test rows", "The test rows.", "FILE")
    group: str | None = _option(None, "Group", "Keep each value’s rows in one part.", "COL")
    shares: str | Sequence[float] | None = _option(
        None,
        "Shares of train, validation and test",
        "The sizes of train, validation and test.",
        "80,10,10",
    )
    picture: str | None = _option(None, "Picture column", "Names each row’s picture.", "COL")
    encoder: Any = _option(
        None,
        "Encoder",
        "A Hugging Face model or a local folder, for the pictures or the texts.",
        "NAME",
    )
    probabilities: bool = _option(
        False, "A model’s probabilities", "The other columns are leaf probabilities."
    )
    logits: bool = _option(False, "A model’s logits", "The other columns are leaf logits.")
    normalise: bool = _option(
        False, "A model’s scores, to be normalised", "They are scores: divide each row by its sum."
    )
    calibrate: bool | None = _option(
        None,
        "Calibrate the scores",
        "Fit one temperature to those scores; by default, where that is a clear gain.",
    )
    answer: Sequence[str] = _option(
        (), "Answers", "A language model’s answer; repeat it for samples or levels.", "COL"
    )
    sureness: Sequence[str] = _option(
        (), "Sureness", "Its stated confidence or log-probability; may be repeated.", "COL"
    )
    #: From a column to its role. Each role has a flag of its own, and each column a control.
    roles: dict[str, str] = field(default_factory=dict)
    layout: str | None = _option(
        None, "Layout", "Of the hierarchy’s file, or else of the labels.", "NAME"
    )
    code_column: str | None = _option(
        None, "Code column", "The hierarchy’s column of codes.", "COL"
    )
    parent_column: str | None = _option(
        None, "Parent column", "The hierarchy’s column of parents.", "COL"
    )
    name_column: str | None = _option(
        None, "Name column", "The hierarchy’s column of names.", "COL"
    )
    hierarchy_sheet: str | None = _option(
        None, "Hierarchy’s sheet", "The sheet that holds the hierarchy.", "NAME"
    )
    separator: str | None = _option(
        None, "Path separator", "What joins a path’s names, or “none”.", "MARK"
    )
    keep_na: bool = _option(False, "A trailing NA is a class", "A trailing NA is a class.")
    cut_gaps: bool = _option(
        False, "Cut labels at a gap", "End a label above its first empty level."
    )
    inner_labels: str = _option(
        INNER_LABELS[0],
        "A label above a leaf means",
        "A label above a leaf: not known further, or none of that class’s children.",
        f"[{'|'.join(INNER_LABELS)}]",
    )
    decimal: str | None = _option(
        None, "Decimal mark", "The decimal mark, if it is ambiguous.", "MARK"
    )
    encoding: str | None = _option(
        None, "Encoding", "If not UTF-8, UTF-16 or Windows-1252.", "NAME"
    )
    sheet: str | None = _option(None, "Sheet", "The workbook’s sheet.", "NAME")

    def __post_init__(self) -> None:
        """One column's name may stand for a list of them."""
        for name in ("label", "ignore", "answer", "sureness"):
            names = getattr(self, name)
            object.__setattr__(
                self, name, (names,) if isinstance(names, str | int) else tuple(names)
            )

    @property
    def imported(self) -> bool:
        return self.probabilities or self.logits or self.normalise or bool(self.answer)

    def with_defaults(self, defaults: Mapping[str, Any]) -> "Options":
        """These, wherever the user has said nothing."""
        unset = Options()

        def is_unset(name: str) -> bool:
            value, usual = getattr(self, name), getattr(unset, name)
            return value is None or (usual is not None and value == usual)

        return replace(self, **{name: defaults[name] for name in filter(is_unset, defaults)})


WORDINGS: dict[str, Wording] = {
    each.name: each.metadata["wording"] for each in fields(Options) if each.metadata
}
#: The options with which any file of new rows is read.
READING = ("decimal", "encoding", "sheet")
#: What each column of a table is for, besides the label and the roles.
COLUMNS = ("id", "ignore", "group", "picture", "encoder")
#: How to read a hierarchy, and what its inner classes mean as labels.
HIERARCHY = (
    "layout",
    "code_column",
    "parent_column",
    "name_column",
    "hierarchy_sheet",
    "inner_labels",
)
