import numpy as np
import pytest

from lbrm._utils.arrays import greatest, sorted_with_order


@pytest.mark.parametrize("size", [0, 1, 2, 1_024, 5_000])
@pytest.mark.parametrize(
    "centres", [[0.0, -0.0], [0.3, 0.7], [-5.0, -1e-9, 2.0], [0.0, 1e-300, 1e300]], ids=str
)
def test_values_that_differ_only_in_their_last_bits_are_sorted(size, centres):
    random = np.random.default_rng(size)
    values = random.choice(centres, size)
    values += np.spacing(values) * random.choice([0, 1, 2, 500, 9_000, 2**40], size)
    order, ordered = sorted_with_order(values)
    assert ordered.tolist() == values[order].tolist() == sorted(values)
    assert sorted(order) == list(range(size))


@pytest.mark.parametrize("shape", [(1, 2), (3, 9), (400, 2), (50, 40)])
def test_the_greatest_come_in_falling_order_and_ties_go_to_the_first(shape):
    values = np.random.default_rng(0).integers(-1, 4, shape) / 4
    expected = [sorted(range(len(row)), key=lambda at: -row[at])[:3] for row in values]
    assert greatest(values, 3).tolist() == expected
