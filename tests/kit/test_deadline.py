"""Dates as people and spreadsheets write them."""

import random
from datetime import datetime, timedelta

import pytest

from grader.kit.deadline import readings


@pytest.mark.parametrize(
    "text",
    [
        *("2027-01-15", "2027-01-15T23:59", "2027/01/15 23:59", "2027-01-15 23.59", "2027. 1. 15."),
        *("15.01.2027 23:59", "15.1.2027, 23.59", "15/01/2027", "15-01-2027 23:59:00"),
        *("1/15/2027 11:59 PM", "01/15/27 11:59:00 p.m.", "15-Jan-2027", "January 15, 2027"),
    ],
)
def test_a_date_that_means_one_moment(text):
    assert readings(text) == [datetime(2027, 1, 15, 23, 59)]


@pytest.mark.parametrize(
    ("text", "moments"),
    [
        ("01/02/2027", ["2027-01-02 23:59", "2027-02-01 23:59"]),
        ("15.01.27 9:00", ["2015-01-27 09:00", "2027-01-15 09:00"]),
        ("2027/02/01 12:00 AM", ["2027-02-01 00:00"]),
        ("2/2/2027 5 PM", ["2027-02-02 17:00"]),
        *[
            (x, [])
            for x in ("", "46402", "1/15", "31/02/2027", "1/15/2027 5", "1/15/2027 13:00 PM")
        ],
        ("1/15/2027 17:00 EST", []),
    ],
)
def test_nothing_is_guessed(text, moments):
    assert readings(text) == [*map(datetime.fromisoformat, moments)]


def test_a_time_zone_is_kept():
    assert readings("2027-01-15 23:59-06:00")[0].utcoffset() == timedelta(hours=-6)


def test_what_was_meant_is_always_among_the_readings():
    draw = random.Random(0)
    for _ in range(100):
        meant = datetime(2027, 1, 1) + timedelta(minutes=draw.randrange(10**6))
        day = draw.choice(["%Y/%m/%d", "%y-%m-%d", "%d.%m.%Y", "%d/%m/%y", "%m/%d/%Y", "%d-%b-%y"])
        assert meant in readings(meant.strftime(f"{day} {draw.choice(['%H:%M', '%I:%M %p'])}"))
