from greenband.reports.plotting import Axis


def labels(*values):
    return [label for _, label in Axis(values, 0, 100).ticks]


def test_millions_get_short_labels():
    assert labels(0, 8e6) == ["0", "2M", "4M", "6M", "8M"]
    assert labels(0, 8e3) == ["0", "2,000", "4,000", "6,000", "8,000"]
