"""When an automation is due: presets, cron lines and RRULEs, in a time zone."""

import os
import re
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone, tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from msgspec.structs import replace

from jupyter_orca.api.errors import invalid
from jupyter_orca.store.automations import Timing

DAYS = ("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")
PRESETS = ("hourly", "daily", "weekdays", "weekly")
USUAL_TIME = "09:00"
TRIGGER_LIMIT = 1000
RULE = re.compile(r"(?:DTSTART:(\d{8}T\d{6})\s+)?(?:RRULE:)?((?:[A-Z]+=[\w,+-]+(?:;|$))+)")
SECONDS = {"HOURLY": 3600, "MINUTELY": 60, "SECONDLY": 1}
DAY_PARTS = ("BYMONTH", "BYMONTHDAY", "BYYEARDAY", "BYWEEKNO", "BYDAY")


def local_zone(env: dict[str, str]) -> str:
    """The name of the caller's time zone."""
    link = os.path.realpath(env.get("TZ", "").removeprefix(":") or "/etc/localtime")
    if "/zoneinfo/" in link:
        return link.rpartition("/zoneinfo/")[2]
    if name := env.get("TZ", "").removeprefix(":"):
        return name
    if os.path.exists("/etc/timezone"):
        return Path("/etc/timezone").read_text().strip()
    if os.path.exists(link):
        raise invalid("This machine's time zone has no name. Give `timezone`.")
    return "UTC"


def settled(timing: Timing, now: float) -> Timing:
    """The timing in its stored form, once it is known to come due."""
    from cronsim import CronSimError

    trigger = timing.trigger.strip()
    if len(trigger) > TRIGGER_LIMIT:
        raise invalid(f"A `trigger` has at most {TRIGGER_LIMIT} characters.")
    if not trigger:
        raise invalid(f"Give a `trigger`: {', '.join(PRESETS)}, five cron fields or an RRULE.")
    try:
        zone = ZoneInfo(timing.timezone)
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        name = timing.timezone
        raise invalid(f"There is no time zone {name!r}. Name one like Europe/Berlin.") from error
    preset = trigger.lower() in PRESETS
    if timing.time and not preset:
        raise invalid("`time` goes with a preset. A cron line or an RRULE names its own times.")
    if timing.day and trigger.lower() != "weekly":
        raise invalid("`day` goes with the trigger weekly.")
    timing = replace(timing, trigger=trigger.lower() if preset else trigger, start="")
    try:
        if preset:
            usual = "00:00" if timing.trigger == "hourly" else USUAL_TIME
            day = _day(timing.day or DAYS[1]) if timing.trigger == "weekly" else ""
            timing = replace(timing, time=_clock(timing.time or usual), day=day)
        elif "=" in trigger:
            timing = replace(timing, start=_start(trigger, datetime.fromtimestamp(now, zone)))
        elif len(trigger.split()) != 5:
            raise ValueError(f"it is none of {', '.join(PRESETS)}, five cron fields or an RRULE")
        due = next(times(timing, now), None)
    except (CronSimError, ValueError, TypeError, OverflowError, IndexError) as error:
        raise invalid(f"Can't read the trigger {trigger!r}: {error}.") from error
    if due is None:
        raise invalid(f"The trigger {trigger!r} has no time that is still to come.")
    return timing


def times(timing: Timing, after: float) -> Iterator[float]:
    """The times after this one. One that the clocks repeat comes once; one they skip, later."""
    from cronsim import CronSim

    since = datetime.fromtimestamp(after, ZoneInfo(timing.timezone))
    for moment in _by_rule(timing, since) if timing.start else CronSim(_cron(timing), since):
        if moment.timestamp() > after:
            yield (after := moment.timestamp())


def in_words(timing: Timing) -> str:
    from cronsim import CronSim

    if timing.trigger == "hourly":
        words = f"Every hour at :{timing.time[3:]}"
    elif timing.trigger in PRESETS:
        days = {"daily": "day", "weekdays": "weekday"}.get(timing.trigger, timing.day)
        words = f"Every {days} at {timing.time}"
    elif timing.start:
        words = " ".join(timing.trigger.split())
    else:
        words = CronSim(timing.trigger, datetime.now()).explain()
    return f"{words} ({timing.timezone})"


def _clock(text: str) -> str:
    if not (match := re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])", text.strip())):
        raise invalid(f"`time` is {text!r}. Give it as HH:MM, from 00:00 to 23:59.")
    return f"{int(match[1]):02}:{match[2]}"


def _day(text: str) -> str:
    for number, name in enumerate(DAYS):
        if text.strip().lower() in (str(number), name.lower(), name[:3].lower()):
            return name
    raise invalid(f"`day` is {text!r}. Give a day's name, or 0 (Sunday) to 6.")


def _cron(timing: Timing) -> str:
    if timing.trigger not in PRESETS:
        return timing.trigger
    hour, minute = timing.time.split(":")
    days = {"weekdays": "1-5", "weekly": timing.day[:3]}.get(timing.trigger, "*")
    return f"{minute} {'*' if timing.trigger == 'hourly' else hour} * * {days}"


def _parts(trigger: str) -> tuple[str | None, dict[str, str]]:
    if not (match := RULE.fullmatch(trigger.upper())) or "FREQ=" not in match[2]:
        raise ValueError(
            "an RRULE looks like FREQ=WEEKLY;BYDAY=MO;BYHOUR=9, after an optional "
            "DTSTART:20300107T090000, which is read in `timezone`"
        )
    parts = dict(part.split("=") for part in match[2].rstrip(";").split(";"))
    if int(parts.get("INTERVAL", 1)) < 1:
        raise ValueError("its INTERVAL must be at least 1")
    return match[1], parts


def _expand(parts: dict[str, str], start: datetime, since: datetime) -> Iterator[datetime]:
    from dateutil.rrule import rrulestr

    rule = rrulestr(";".join(f"{key}={value}" for key, value in parts.items()), dtstart=start)
    moments: Iterator[datetime] = rule.xafter(since, inc=True)
    return moments


def _start(trigger: str, now: datetime) -> str:
    """Unless the rule has a start, that is its first time from now."""
    given, parts = _parts(trigger)
    hour = 0 if "BYHOUR" in parts else now.hour if parts["FREQ"] in SECONDS else int(USUAL_TIME[:2])
    start = now.replace(hour=hour, minute=0, second=0, microsecond=0)
    # dateutil would search thousands of years for a time that never comes, in the rule's steps.
    days = {key: parts[key] for key in DAY_PARTS if key in parts}
    if not next(_expand(days | {"FREQ": "YEARLY"}, start, start), None):
        raise ValueError("no day is like that")
    if "BYSETPOS" in parts and parts["FREQ"] not in ("WEEKLY", "MONTHLY", "YEARLY"):
        raise ValueError("BYSETPOS goes with a FREQ of WEEKLY, MONTHLY or YEARLY")
    if given:
        return datetime.strptime(given, "%Y%m%dT%H%M%S").isoformat()
    # Whole days are skipped only from the first time on.
    ignored = ("COUNT",) if parts["FREQ"] in SECONDS else ("COUNT", "INTERVAL")
    endless = {key: value for key, value in parts.items() if key not in ignored}
    return next(_expand(endless, start, now), start).replace(tzinfo=None).isoformat()


def _by_rule(timing: Timing, since: datetime) -> Iterator[datetime]:
    parts, zone = _parts(timing.trigger)[1], since.tzinfo
    start = datetime.fromisoformat(timing.start).replace(tzinfo=zone)
    if unit := SECONDS.get(parts["FREQ"]):
        if not parts.keys() & {"BYHOUR", *DAY_PARTS}:
            # A plain interval keeps its pace when the clocks change.
            fixed: tzinfo = timezone(start.utcoffset() or timedelta())
            start, since = start.astimezone(fixed), since.astimezone(fixed)
        if "COUNT" not in parts:
            # dateutil walks through every time since the start.
            step = timedelta(seconds=unit * int(parts.get("INTERVAL", 1)))
            start += step * max(0, (since - start) // step - 1)
    return _expand(parts, start, since)
