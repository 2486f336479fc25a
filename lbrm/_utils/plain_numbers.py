"""A rule's parameter, or a risk, as text."""

import numpy as np

#: Beyond these, the zeros would be harder to read than an exponent.
SMALLEST, LARGEST = 1e-9, 1e12


def plain(value: float, digits: int = 3) -> str:
    """
    >>> plain(6.813e-7), plain(17_650_001), plain(10.354, 4), plain(0), plain(3e40)
    ('0.000000681', '17700000', '10.35', '0', '3e+40')
    """
    if value and not SMALLEST <= abs(value) <= LARGEST:
        return f"{value:.{digits}g}"
    return np.format_float_positional(value, digits, fractional=False, trim="-")
