import pytest

from billing.money import format_amount, parse_amount, percent_of


def test_formats_cents():
    assert [format_amount(cents) for cents in (5, -5, 25000)] == ["0.05", "-0.05", "250.00"]


def test_reads_what_it_prints():
    for cents in (0, 7, -1250, 99999, 123456789):
        assert parse_amount(format_amount(cents)) == cents


@pytest.mark.parametrize("text", ["", "ten", "1.234", "12,50"])
def test_refuses_what_is_not_an_amount(text):
    with pytest.raises(ValueError, match="not an amount"):
        parse_amount(text)


def test_halves_round_away_from_zero():
    assert (percent_of(5, 10), percent_of(-5, 10)) == (1, -1)
