"""Random draws that a user's seed decides."""

import numpy as np

from lbrm._utils.errors import InputError


def random_source(seed: int) -> np.random.Generator:
    if seed < 0:
        raise InputError(f"the seed must be 0 or more; {seed} is not.")
    return np.random.default_rng(seed)
