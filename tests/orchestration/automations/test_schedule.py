import random
import time
from datetime import datetime
from itertools import islice, pairwise
from zoneinfo import ZoneInfo

import pytest

from jupyter_orca.orchestration.automations.schedule import in_words, local_zone, settled, times
from jupyter_orca.store.automations import Timing
from tests.support.races import refused

BERLIN = "Europe/Berlin"


def at(text, zone=BERLIN):
    return datetime.fromisoformat(text).replace(tzinfo=ZoneInfo(zone)).timestamp()


def following(now, count, **fields):
    timing = settled(Timing(timezone=BERLIN, **fields), at(now))
    moments = islice(times(timing, at(now)), count)
    return [f"{datetime.fromtimestamp(one, ZoneInfo(BERLIN)):%a %d %H:%M%z}" for one in moments]


@pytest.mark.parametrize(
    "fields",
    [
        {"trigger": "daily", "time": "2:30"},
        {"trigger": "30 2 * * *"},
        {"trigger": "RRULE:FREQ=DAILY;BYHOUR=2;BYMINUTE=30"},
    ],
)
def test_a_time_that_the_clocks_skip_or_repeat_comes_once(fields):
    before, skipped, after = following("2030-03-30 00:00", 3, **fields)
    assert (before, skipped[:9], after) == ("Sat 30 02:30+0100", "Sun 31 03", "Mon 01 02:30+0200")
    assert following("2030-10-27 00:00", 2, **fields) == ["Sun 27 02:30+0200", "Mon 28 02:30+0100"]
    # As an engine finds it that starts in the hour which is repeated.
    timing = settled(Timing(timezone=BERLIN, **fields), at("2030-10-26 00:00"))
    assert next(times(timing, at("2030-10-27 02:10") + 3600)) == at("2030-10-28 02:30")


@pytest.mark.parametrize("trigger", ["hourly", "0 * * * *", "FREQ=HOURLY"])
def test_an_hourly_one_keeps_its_pace_when_the_clocks_change(trigger):
    for day in ("2030-03-31", "2030-10-27"):
        timing = settled(Timing(trigger=trigger, timezone=BERLIN), at("2030-01-01 12:10"))
        moments = islice(times(timing, at(f"{day} 00:00")), 6)
        assert {later - earlier for earlier, later in pairwise(moments)} == {3600}


def test_presets_and_rules():
    friday = "2030-01-04 10:00"
    assert following(friday, 1, trigger="weekdays") == ["Mon 07 09:00+0100"]
    assert following(friday, 1, trigger="Weekly", day="0", time="18:05") == ["Sun 06 18:05+0100"]
    assert following(friday, 1, trigger="hourly", time="00:20") == ["Fri 04 10:20+0100"]
    counted = following(friday, 9, trigger="FREQ=WEEKLY;INTERVAL=2;BYDAY=MO;COUNT=2")
    assert counted == ["Mon 07 09:00+0100", "Mon 21 09:00+0100"]
    last_weekday = "freq=monthly;byday=mo,tu,we,th,fr;bysetpos=-1;byhour=17"
    assert following(friday, 2, trigger=last_weekday) == ["Thu 31 17:00+0100", "Thu 28 17:00+0100"]
    once = "DTSTART:20300201T063000\r\nRRULE:FREQ=DAILY;UNTIL=20300201T120000Z"
    assert following(friday, 9, trigger=once) == ["Fri 01 06:30+0100"]
    assert in_words(Timing(trigger="5 4 * * 0", timezone="UTC")) == "At 04:05 on Sunday (UTC)"
    assert local_zone({"TZ": ":Asia/Kolkata"}) == "Asia/Kolkata"


def test_going_on_from_each_time_gives_the_same_times():
    chance = random.Random(7)
    for _ in range(60):
        zone = chance.choice([BERLIN, "America/Santiago", "Australia/Lord_Howe", "Asia/Kathmandu"])
        hour, minute = chance.randrange(4), chance.choice([0, 15, 30])
        trigger = chance.choice(
            [
                f"{minute} {hour} * * *",
                f"{minute} */7 * * *",
                f"FREQ=DAILY;BYHOUR={hour},{hour + 1};BYMINUTE={minute}",
                f"FREQ=HOURLY;INTERVAL={hour + 5}",
            ]
        )
        now = at(f"2030-{chance.choice(['03-28', '04-04', '09-05', '10-03', '10-24'])}", zone)
        timing = settled(Timing(trigger=trigger, timezone=zone), now)
        together = list(islice(times(timing, now), 20))
        assert [next(times(timing, one)) for one in together[:-1]] == together[1:], timing


def test_an_old_rule_is_as_quick_as_a_new_one():
    timing = settled(Timing(trigger="FREQ=MINUTELY;INTERVAL=7", timezone=BERLIN), at("2000-01-01"))
    began = time.process_time()
    due = next(times(timing, at("2030-06-01")))
    assert ((due - at("2000-01-01")) % 420, time.process_time() - began < 0.5) == (0, True)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"trigger": "nightly"}, "none of hourly"),
        ({"trigger": "61 * * * *"}, "Bad minute"),
        ({"trigger": "0 0 30 2 *"}, "Bad day"),
        ({"trigger": "FREQ=SECONDLY;BYMONTH=2;BYMONTHDAY=30"}, "no day is like that"),
        ({"trigger": "FREQ=DAILY;INTERVAL=0"}, "at least 1"),
        ({"trigger": "FREQ=OFTEN"}, "Can't read"),
        ({"trigger": "FREQ=DAILY;UNTIL=20000101T000000Z"}, "still to come"),
        ({"trigger": "daily", "time": "24:00"}, "HH:MM"),
        ({"trigger": "0 9 * * *", "time": "10:00"}, "its own times"),
        ({"trigger": "weekly", "day": "7"}, "Sunday"),
        ({"trigger": "daily", "timezone": "../etc/passwd"}, "no time zone"),
    ],
)
def test_what_cannot_come_due_is_refused(fields, message):
    with refused("invalid_argument", message):
        settled(Timing(**{"timezone": BERLIN} | fields), at("2030-01-01"))
