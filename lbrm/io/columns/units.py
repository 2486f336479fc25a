"""Units of measure that can be converted into each other."""

import re

#: Each kind of quantity, with the size of its units. A spaced key lists other spellings.
_SIZES: tuple[dict[str, float], ...] = (
    {"µg μg ug mcg": 1e-6, "mg": 1e-3, "g gr gram": 1, "kg kgs kilo": 1e3, "t": 1e6}
    | {"oz": 28.349523125, "lb lbs": 453.59237},
    {"µm μm": 1e-6, "mm": 1e-3, "cm": 1e-2, "dm": 0.1, "m": 1, "km": 1e3}
    | {"in inch": 0.0254, "ft feet": 0.3048, "yd": 0.9144, "mi": 1609.344},
    {"µl μl": 1e-6, "ml": 1e-3, "cl": 1e-2, "dl": 0.1, "l L": 1},
    {"ms": 1e-3, "s sec secs": 1, "min mins": 60, "h hr hrs": 3600, "d day days": 86400},
    {"J": 1, "kJ": 1e3, "kcal": 4184},
    {"€ EUR": 1},
    {"£ GBP": 1},
)
_UNITS = {
    spelling: (quantity, size)
    for quantity, sizes in enumerate(_SIZES)
    for spellings, size in sizes.items()
    for spelling in spellings.split()
}
_IN_HEADER = re.compile(r"(?:[(\[]\s*|_| in )([^\W\d_]+)\s*[)\]]?$")


def _known(unit: str) -> tuple[int, float] | None:
    """Capitals are forgiven, but not in one letter: M is no metre."""
    return _UNITS.get(unit) or (_UNITS.get(unit.lower()) if len(unit) > 1 else None)


def factor(unit: str, target: str) -> float | None:
    """How many of the target one unit is, if that is known.

    >>> factor("g", "kg"), factor("Pcs", "pcs"), factor("$", "€")
    (0.001, 1.0, None)
    """
    if unit == target or (len(unit) > 1 and unit.casefold() == target.casefold()):
        return 1.0
    one, other = _known(unit), _known(target)
    return one[1] / other[1] if one and other and one[0] == other[0] else None


def unit_in_header(name: str) -> str:
    """
    >>> unit_in_header("Weight (kg)"), unit_in_header("fat_g"), unit_in_header("size (large)")
    ('kg', 'g', '')
    """
    found = _IN_HEADER.search(name)
    return found[1] if found and _known(found[1]) else ""
