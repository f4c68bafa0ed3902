"""The jobs that cron and systemd's timers run, other than the distribution's own."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import islice, pairwise
from typing import NamedTuple

from intake_audit.formats.includes import literal
from intake_audit.formats.systemd import seconds_of
from intake_audit.linux import units
from intake_audit.linux.release import OS_RELEASE, distribution
from intake_audit.measure.steps.schedules import YEAR, cron_firings
from intake_audit.model.errors import Reason, Unclear, Unmeasured
from intake_audit.model.messages import install_hint
from intake_audit.model.places import Place
from intake_audit.model.requests import Keep, Part, ReadConfig, ReadFiles
from intake_audit.ready.needs import shared
from intake_audit.ready.view import View, absent, unknown

_WITH_USER = ("etc/crontab", "etc/cron.d/*")
_USERS_OWN = ("var/spool/cron/crontabs/*", "var/spool/cron/tabs/*", "var/spool/cron/*", "etc/crontabs/*")
_SCRIPTS = {
    **{f"etc/cron.{name}/*": f"@{name}" for name in ("hourly", "daily", "weekly", "monthly")},
    **{f"etc/periodic/{name}/*": f"@{name}" for name in ("hourly", "daily", "weekly", "monthly")},
    "etc/periodic/15min/*": "*/15 * * * *",
}
_TIMERS = "etc/systemd/system/*.wants/*.timer"
_CRONTAB = Part(Keep.CRONTAB)
_COMMANDS = Part(Keep.COMMANDS)
# A path where a command starts, or after a shell's name. The distribution's programs are no scripts of the customer's.
_SCRIPT = re.compile(
    r"(?m)(?:^|[;&|(]|\b(?:sh|bash|sudo|nice|exec|nohup|chronic)\s)\s*(/(?!(?:usr/)?s?bin/|dev/)[\w./+-]+)"
)
_DISTRIBUTIONS_OWN = re.compile(
    r"dpkg(?:-db-backup)?|passwd|apt(?:-compat|-daily(?:-upgrade)?)?|aptitude|apport|logrotate|man-db|[mp]locate|fstrim"
    r"|0anacron|0hourly|anacron|0yum-\w+|e2scrub_all|mdadm|raid-check|sysstat.*|popularity-contest|etckeeper|motd-news"
    r"|suse\.de-.*|backup-(?:rpmdb|sysconfig)|snapper-\w+|btrfs-\w+|dnf-makecache|update-notifier.*|fwupd-refresh"
    r"|exim4-base|ua-.*|snapd\..*|systemd-.*|bsdmainutils|cracklib-runtime|phpsessionclean|dnf-automatic.*"
)
_PASSED_OVER = re.compile(r"~$|^#|\.(?:rpm(?:save|orig|new)|cfsaved|swp)$|,v$")
_CRON_LINE = re.compile(r"(@\w+|(?:[\d*][^\s]*\s+){2}(?:\S+\s+){2}\S+)\s+(.+)")
_MOST_FIRINGS = 20_000


class Job(NamedTuple):
    command: str  # With the name of its script or unit.
    place: Place
    schedule: str
    kind: str = "cron"  # Or calendar, or interval: the two kinds of timer.

    @property
    def scripts(self) -> list[str]:
        return _SCRIPT.findall(self.command)


def _cron_files(view: View, *patterns: str) -> Iterator[str]:
    """Debian's cron passes over a name with a dot, and the others only over what editors and rpm leave."""
    name, _ = distribution(view)
    for path in view.files(*patterns):
        stem = posixpath.basename(path)
        if _DISTRIBUTIONS_OWN.fullmatch(stem.removesuffix(".cron")) or _PASSED_OVER.search(stem):
            continue
        if "." not in stem or path.startswith("var/") or name not in ("debian", "ubuntu", "raspbian", "linuxmint"):
            yield path


def _cron_jobs(view: View) -> Iterator[Job]:
    """From lines such as `30 2 * * * root /opt/backup`. A user's own crontab has no account in them."""
    for path in _cron_files(view, *_WITH_USER, *_USERS_OWN):
        for line in view.lines(literal(path), part=_CRONTAB):
            if job := _CRON_LINE.fullmatch(line):
                has_user = path.startswith(("etc/crontab", "etc/cron.d/")) and not path.startswith("etc/crontabs/")
                command = job[2].split(maxsplit=1)[-1] if has_user else job[2]
                yield Job(re.sub(r"(?:^|\s)#.*", "", command), line.place, job[1])
    for pattern, schedule in _SCRIPTS.items():
        for path in _cron_files(view, pattern):
            lines = view.lines(literal(path), part=_COMMANDS)
            yield Job("\n".join([posixpath.basename(path), *lines]), Place(path), schedule)


def _timer_jobs(view: View) -> Iterator[Job]:
    """A timer has a line such as `OnCalendar=Mon..Fri 02:00`, and its service has the command."""
    for name in dict.fromkeys(map(posixpath.basename, view.glob(_TIMERS))):
        stem = name.removesuffix(".timer")
        if _DISTRIBUTIONS_OWN.fullmatch(stem) or units.is_masked(view, name):
            continue
        path = units.main_file(view, name)
        if not path:
            raise absent(f"The timer {name} is enabled, and its file is not in this site. Copy it there.")
        timer = view.document(path, "systemd")
        service = units.main_file(view, next(iter(timer.setting("Timer", "Unit").values), stem))
        started = view.document(service, "systemd").setting("Service", "ExecStart").values if service else []
        command = "\n".join([stem, *started])
        for key, kind in (
            ("OnCalendar", "calendar"),
            ("OnUnitActiveSec", "interval"),
            ("OnUnitInactiveSec", "interval"),
        ):
            yield from (Job(command, value.place, value, kind) for value in timer.setting("Timer", key).values)


@shared(
    [ReadFiles(pattern, part=_CRONTAB) for pattern in (*_WITH_USER, *_USERS_OWN)],
    [ReadFiles(pattern, part=_COMMANDS) for pattern in _SCRIPTS],
    OS_RELEASE,
    units.WANTED,
    ReadConfig(_TIMERS, "systemd"),
    units.UNIT_FILES,
)
def scheduled(view: View) -> list[Job]:
    return [*_cron_jobs(view), *_timer_jobs(view)]


def _calendar_firings(expression: str) -> list[datetime]:
    try:
        from oncalendar import BaseIterator, OnCalendarError
    except ImportError as error:
        raise absent(install_hint(error)) from None
    start, firings = datetime(YEAR - 1, 12, 31, 23, 59, 59), []  # noqa: DTZ001 - a change of clocks is no gap
    try:
        for moment in islice(BaseIterator(re.sub(r" (?:UTC|[A-Z]\w+/\S+)$", "", expression), start), _MOST_FIRINGS):
            firings.append(moment)
            if moment.year > YEAR:
                return firings
    except OnCalendarError as error:
        raise Unclear(f"systemd would not accept it ({error})") from None
    if len(firings) < _MOST_FIRINGS or re.search(r"\d-|-\d", expression) or firings[-1] - start < timedelta(days=8):
        raise Unclear("it does not go on through the year, or fires too often to follow")
    return firings


def longest_gap(jobs: Sequence[Job]) -> timedelta:
    """The longest time between two runs of one command. It may have several lines, such as weekdays and Saturday."""
    firings: list[datetime] = []
    for job in jobs:
        try:
            if job.kind == "interval":
                seconds = seconds_of(job.schedule)
                if seconds is None or len(jobs) > 1:
                    raise Unclear("it is no single interval")
                return timedelta(seconds=float(seconds))
            if job.kind == "calendar":
                firings += _calendar_firings(job.schedule)
            else:
                in_the_year, next_year = cron_firings(job.schedule)
                firings += [*in_the_year, *filter(None, [next_year])]
        except Unclear as why:
            raise Unmeasured(Reason.UNREADABLE, f"The schedule at {job.place} cannot be read: {why}.") from None
    later = [moment for moment in firings if moment.year > YEAR]
    ordered = sorted(moment for moment in set(firings) if moment.year == YEAR) + sorted(later)[:1]
    if len(ordered) < 2:
        raise unknown(f"The job at {jobs[0].place} runs less than once a year.")
    return max(after - before for before, after in pairwise(ordered))
