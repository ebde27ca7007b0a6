"""Lanes in words and pictures."""

from genxpy.analysis import lane_list, lane_strip


def test_lanes_are_listed_in_runs():
    assert lane_list([3]) == "lane 3"
    assert lane_list([9, 8, 0, 1, 2]) == "lanes 0..2, 8..9"
    assert lane_list(range(1, 16, 2)) == "lanes 1, 3, ... 15"


def test_a_strip_stays_short_and_shows_the_worst_lane_of_a_cell():
    assert lane_strip(4, [-1, 0, 6]) == "lanes  ░█···  ░"
    assert lane_strip(4, [1 << 40]).endswith("…")
    assert lane_strip(512, range(512), [9]) == "lanes  █░" + "█" * 62 + " (8 a cell)"
