"""How busy the machine is, from the history that sysstat keeps. One moment is no average."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from statistics import fmean
from typing import NamedTuple

from intake_audit.measure.steps.stream import Bytes, InUnit
from intake_audit.model.places import At, Place
from intake_audit.ready.declaration import Pack, Ready, Source, about, words_beside
from intake_audit.ready.needs import Shared, program, shared
from intake_audit.ready.view import View, absent
from intake_audit.values.units import PERIODS

_FOLDERS = ("var/log/sysstat", "var/log/sa")
_REPORTS = [f"{folder}/sar[0-9]*" for folder in _FOLDERS]
_DATA = " ".join(f"/{folder}/sa[0-9]*[0-9]" for folder in _FOLDERS)
_SADF = program("sh", "-c", f'for day in {_DATA}; do sadf -d "$day" -- -u -r -b -n DEV 2>/dev/null; done; true')
_FEWEST_HOURS = 12
# Their traffic is counted on a real device too.
_NO_REAL_DEVICE = re.compile(r"lo$|.*\.\d+$|veth|docker|br|virbr|bond|team|vlan|tun|tap|wg|cni|flannel|cali")


class Sample(NamedTuple):
    day: str
    time: str
    row: Mapping[str, str]  # By the names of sar's columns.


def _rows(day: str, header: list[str], time: str, cells: list[str]) -> Iterator[Sample]:
    if len(cells) == len(header):
        yield Sample(day, time, dict(zip(header, cells, strict=True)))


@shared(_SADF)
def _from_data(view: View) -> list[Sample]:
    """From `# hostname;interval;timestamp;CPU;%user;…`, and below it `app01;600;2026-03-02 00:10:01 UTC;-1;2.50;…`."""
    samples: list[Sample] = []
    header: list[str] = []
    for line in view.aside().output(_SADF).splitlines():
        cells = line.split(";")
        if line.startswith("#"):
            header = cells[3:]
        elif cells[3:]:
            samples += _rows(cells[2][:10], header, cells[2][11:19], cells[3:])
    view.places.append(Place("sadf"))
    return samples


@shared(_REPORTS)
def _from_reports(view: View) -> list[Sample]:
    """A report has its day in its first line. Each table starts after a blank line: `00:00:01 CPU %usr … %idle`."""
    samples: list[Sample] = []
    for path in view.files(*_REPORTS):
        lines = view.log(path)
        day = re.search(r"\d+[-/.]\d+[-/.]\d+(?=\s)", next(lines, "").partition("(")[2])
        header: list[str] = []
        for row in filter(None, (re.match(r"(\d\d:\d\d:\d\d(?: [AP]M)?)\s+(.*)", line) for line in lines)):
            cells = row[2].split()
            if not re.fullmatch(r"[\d.,]+", cells[-1]):
                header = cells
            elif day:
                samples += _rows(day[0], header, row[1], cells)
        view.places.append(Place(path))
    return samples


def _number(row: Mapping[str, str], column: str) -> float:
    return float(row[column].replace(",", "."))


def _cpu(row: Mapping[str, str]) -> float | None:
    """A processor that waits for a disk does no work."""
    is_of_all = "%idle" in row and row.get("CPU") in ("all", "-1")
    return 100 - _number(row, "%idle") - _number(row, "%iowait") if is_of_all else None


def _memory(row: Mapping[str, str]) -> float | None:
    """Before sysstat 11.7, what is used included the caches, and was then all but what is free."""
    if "%memused" not in row:
        return None
    used, share = _number(row, "kbmemused"), _number(row, "%memused")
    includes_caches = used and abs(100 * used / (used + _number(row, "kbmemfree")) - share) < 0.02
    caches = _number(row, "kbbuffers") + _number(row, "kbcached")
    return share * (used - caches) / used if includes_caches and used > caches else share


def _transfers(row: Mapping[str, str]) -> float | None:
    return _number(row, "tps") if "bread/s" in row else None


def _disk_bytes(row: Mapping[str, str]) -> float | None:
    return 512 * (_number(row, "bread/s") + _number(row, "bwrtn/s")) if "bread/s" in row else None


def _network_bytes(row: Mapping[str, str]) -> float | None:
    is_real = "rxkB/s" in row and not _NO_REAL_DEVICE.match(row["IFACE"])
    return 1024 * (_number(row, "rxkB/s") + _number(row, "txkB/s")) if is_real else None


def _series(
    view: View, history: Shared[list[Sample]], value_of: Callable[[Mapping[str, str]], float | None]
) -> list[float]:
    by_moment: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    for day, time, row in history(view):
        if (value := value_of(row)) is not None:
            by_moment[day, time][row.get("IFACE", "")] = value
    if len({(day, time[:2], time[8:]) for day, time in by_moment}) < _FEWEST_HOURS:
        raise absent(f"sysstat has less than {_FEWEST_HOURS} hours of this. Turn it on, and measure again in a week.")
    days = sorted({day for day, _ in by_moment})
    view.notes.append(Place(" – ".join(dict.fromkeys([days[0], days[-1]])), len(days), At.OVER_DAYS))
    return [sum(devices.values()) for devices in by_moment.values()]


def _sources(
    value_of: Callable[[Mapping[str, str]], float | None], summary: Callable[[View, list[float]], object]
) -> list[Source]:
    def of(history: Shared[list[Sample]]) -> Source:
        return Source(None, history, lambda view: summary(view, _series(view, history, value_of)))

    return [of(_from_data), of(_from_reports)]


def _tenths(value: float) -> InUnit:
    return InUnit(Fraction(round(value * 10), 10))


def _mean(view: View, values: list[float]) -> InUnit:
    return _tenths(fmean(values) * PERIODS[view.per or "second"])


def _peak(_view: View, values: list[float]) -> InUnit:
    return _tenths(max(values))


def _mean_bytes(view: View, values: list[float]) -> Bytes:
    return Bytes(fmean(values) * PERIODS[view.per or "second"])


_FIELDS = [
    Ready(name, compared, _sources(value_of, summary), is_about_every_machine=True)
    for name, compared, value_of, summary in (
        ("cpu_average", about(50), _cpu, _mean),
        ("cpu_peak", about(25), _cpu, _peak),
        ("memory_average", about(25), _memory, _mean),
        ("memory_peak", about(25), _memory, _peak),
        ("disk_iops", about(50), _transfers, _mean),
        ("disk_throughput", about(50, "MB", per="second"), _disk_bytes, _mean_bytes),
        ("network_throughput", about(50, "MB", per="second"), _network_bytes, _mean_bytes),
    )
]
PACK = Pack("load", "How busy the machine is, from sysstat's history", _FIELDS, words_beside(__file__))
