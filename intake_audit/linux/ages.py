"""How old a set of files is, by their times."""

import re
from datetime import timedelta
from itertools import pairwise

from intake_audit.model.errors import Lacking
from intake_audit.model.requests import Stat
from intake_audit.ready.needs import Given, Need
from intake_audit.ready.view import View, absent, unknown, unreadable

_DATE_IN_NAME = re.compile(r"(?<!\d)20\d\d[-_.]?[01]\d[-_.]?[0-3]\d|\.\d{1,3}(?:\.gz)?$")


def ages_needs(given: Given) -> Need:
    return Stat(given["files"]), "etc/localtime"


def ages(view: View, *, with_empty: bool) -> list[timedelta]:
    """The newest first. Folders count only where nothing else matches, as with one folder a backup."""
    pattern = view.given["files"]
    statuses = view.statuses(pattern)
    files = {path: status for path, status in statuses.items() if not status.is_folder} or statuses
    if not with_empty:
        files = {path: status for path, status in files.items() if status.bytes or status.is_folder}
    if not files:
        raise (
            absent(f"All files {pattern} are empty.") if statuses else Lacking(f"No file matches {pattern}. Check it.")
        )
    times = [status.modified for status in files.values() if status.modified]
    if len(times) < len(files):
        raise unreadable(pattern, "its times")
    now = view.now.replace(microsecond=0)
    found = sorted(now - (time if time.tzinfo else time.replace(tzinfo=view.clock().tzinfo)) for time in times)
    days_named = {date[0] for path in files if (date := _DATE_IN_NAME.search(path))}
    if len(days_named) > 2 and found[-1] - found[0] < timedelta(minutes=10):
        raise unknown(f"The files {pattern} all have one time, so they were copied without their own. Use cp -p.")
    if found[0] < -timedelta(minutes=5):
        raise unknown(f"A file of {pattern} is dated later than now, so a clock is not as it seems.")
    return [max(age, timedelta()) for age in found]


def usual_gap(ages: list[timedelta]) -> timedelta | None:
    """The median time between two runs. Files within half an hour of each other are of one run."""
    gaps = [later - earlier for earlier, later in pairwise(ages) if later - earlier > timedelta(minutes=30)]
    return sorted(gaps)[len(gaps) // 2] if gaps else None
