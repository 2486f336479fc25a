import pytest

from lbrm import InputError
from lbrm.io.typed import AmbiguousNumberError, read_typed


@pytest.mark.parametrize(
    ("text", "options", "value"),
    [
        ("2,50", {}, 2.5),
        (" 2.50 ", {}, 2.5),
        ("0,125", {}, 0.125),
        (",5", {}, 0.5),
        ("1,200.50", {}, 1200.5),
        ("1.200,50", {}, 1200.5),
        ("1 200", {}, 1200),
        ("1’200", {}, 1200),
        ("1,200,000", {}, 1_200_000),
        ("−3e2", {}, -300),
        ("€2,50", {"units": ["€"]}, 2.5),
        ("99,950", {"high": 100}, 99.95),
        ("50.000", {"whole": True}, 50_000),
        ("50,000", {"whole": True}, 50_000),
        ("50.0", {"whole": True}, 50),
        ("3.139", {"measured": True}, 3.139),
    ],
)
def test_a_number_is_read_as_it_was_meant(text, options, value):
    assert read_typed(text, **options)[0] == value


@pytest.mark.parametrize(
    ("text", "measured", "readings"),
    [
        ("1,200", True, [1.2, 1200]),
        ("1,234", True, [1.234, 1234]),
        ("1.200", True, [1.2, 1200]),
        ("1.234", False, [1.234, 1234]),
    ],
)
def test_one_that_can_mean_two_things_is_asked_about(text, measured, readings):
    with pytest.raises(AmbiguousNumberError) as asked:
        read_typed(text, measured=measured)
    assert asked.value.readings == readings


@pytest.mark.parametrize(
    "text", ["", "nan", "inf", "1e999", "10k", "2 m", "1,2,3", "2,5", "-1", "."]
)
def test_what_is_no_count_is_refused(text):
    with pytest.raises(InputError, match=r"(is not|type) a (whole )?number"):
        read_typed(text, 0, 10**9, whole=True)
