"""Amounts of money, as text."""


def amount(value: float, currency: str) -> str:
    """A sign comes before the number, and a code after it.

    >>> amount(12345.6, "€"), amount(-1.514, "CHF"), amount(0.02, "")
    ('€12,346', '−1.51 CHF', '0.02')
    """
    size = abs(value)
    digits = f"{size:,.0f}" if size >= 100 else f"{size:.3g}"
    written = f"{digits} {currency}" if currency[-1:].isalpha() else currency + digits
    return f"−{written}" if value < 0 else written
