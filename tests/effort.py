"""The one switch between ``make test``, which must fit in CI, and ``make test-full``."""

import os


def effort(*, usual, full):
    """How many draws, or which cases. Both runs assert the same of them."""
    return full if os.environ.get("LBRM_FULL_TESTS") else usual
