"""The study format: a `Study`'s own dataclasses, which pydantic turns into JSON and checks.

Only the types that their fields name are ever built from a file. A new field is stored without
more ado, and its default serves older files. To rename or change a released one needs a higher
`VERSION` and a step in `lbrm.studies.migrations`: see docs/study-format.md.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cache
from typing import Any

from lbrm._utils.errors import InputError
from lbrm.core.policy import Policy
from lbrm.core.rules import find_rule
from lbrm.models.blend import BlendModel
from lbrm.models.logged import LogModel
from lbrm.models.model import ImportedModel, LostModel
from lbrm.models.per_node import NodeModel
from lbrm.studies.archive import Archive
from lbrm.studies.migrations import Manifest
from lbrm.studies.study import Study

FORMAT = "lbrm-study"
VERSION = 4


@dataclass(frozen=True)
class _Calibration:
    """All that an `ImportedModel` adds to what its dataset says of the scores."""

    temperature: float
    calibration_rows: int


@dataclass(frozen=True, eq=False)
class _SavedStudy(Study):
    """A study, with those fields narrowed of which a file can hold only some values."""

    model: NodeModel | BlendModel | LogModel | LostModel | _Calibration  # type: ignore[assignment]
    recipe: str
    policy: Policy = field(kw_only=True)

    __pydantic_config__ = {  # noqa: RUF012
        "strict": True,
        "extra": "forbid",
        "allow_inf_nan": False,
        "ser_json_bytes": "base64",
        "val_json_bytes": "base64",
    }


def to_manifest(study: Study, archive: Archive) -> Manifest:
    values = _values(study, recipe=study.model_name)
    if isinstance(model := study.model, ImportedModel):
        values["model"] = _Calibration(model.temperature, model.calibration_rows)
    saved = _adapter().dump_python(
        _SavedStudy(**values),
        mode="json",
        exclude={"jobs"},
        context=archive,
        fallback=archive.write,  # for NumPy's numbers
        warnings=False,
    )
    return {"format": FORMAT, "version": VERSION, "study": saved}


def from_manifest(manifest: Manifest, archive: Archive) -> Study:
    saved = _checked(manifest["study"], archive)
    model, policy = saved.model, saved.policy
    rule = replace(find_rule(policy.rule.id, policy.prices), learned=policy.rule.learned)
    values = _values(saved, policy=replace(policy, rule=rule))
    if isinstance(model, _Calibration):
        if not saved.dataset.imported:
            raise ValueError("it has neither a model nor imported scores")
        values["model"] = replace(ImportedModel.of(saved.dataset.imported), **vars(model))
    return Study(**values)


def _checked(saved: Any, archive: Archive) -> _SavedStudy:
    from pydantic import ValidationError

    # A file's name may not be Unicode, and pydantic takes nothing else.
    text = json.dumps(saved, ensure_ascii=False).encode(errors="replace")
    try:
        return _adapter().validate_json(text, context=archive)
    except ValidationError as error:
        fault = _likeliest(error.errors(include_input=False))
        if isinstance(cause := fault.get("ctx", {}).get("error"), InputError):
            raise cause from None
        place = ".".join(map(str, ("study", *fault["loc"])))
        raise ValueError(f"{place}: {cause or fault['msg']}") from None


def _likeliest(faults: Sequence[Any]) -> Any:
    """Each type of a union reports its own faults. The one that was meant knows all the keys."""
    unmeant = {each["loc"][:-1] for each in faults if each["type"] == "unexpected_keyword_argument"}
    return min(faults, key=lambda each: sum(each["loc"][: len(at)] == at for at in unmeant))


def _values(study: Study, **changes: Any) -> dict[str, Any]:
    """How many jobs to run is for the machine to say, not the file."""
    names = (each.name for each in fields(study) if each.name != "jobs")
    return {name: getattr(study, name) for name in names} | changes


@cache
def _adapter() -> Any:
    from pydantic import TypeAdapter  # slow to import

    return TypeAdapter(_SavedStudy)
