"""How long logs are kept: by logrotate's rules, and on the disk."""

from datetime import timedelta

from intake_audit.formats.logrotate import FREQUENCY
from intake_audit.formats.unknowns import require_stated
from intake_audit.linux.ages import ages, ages_needs, usual_gap
from intake_audit.model.requests import ReadConfig
from intake_audit.ready.declaration import CONFIGURED, GLOB, PATH, Pack, Ready, about, source, words_beside
from intake_audit.ready.needs import Given
from intake_audit.ready.view import View, absent, unknown

# As answers are read: a month is 30 days, and twelve of them are a year.
_DAYS = {"daily": 1, "weekly": 7, "monthly": 30, "yearly": 365}


def _config(given: Given) -> str:
    return given.get("config", "etc/logrotate.conf")


@source(CONFIGURED, lambda given: ReadConfig(_config(given), "logrotate"))
def _retention(view: View) -> timedelta:
    document = view.aside().document(_config(view.given), "logrotate")
    block = document.block_for(view.given["path"])
    settings = {name: values[-1] for name, values in block.settings.items()}
    period = settings.get(FREQUENCY)
    count = settings.get("rotate")
    if document.inherits_unseen and not (period and count):
        raise absent(f"{block.place} takes settings from etc/logrotate.conf, which is not in this site. Copy it there.")
    by_size = settings.get("maxsize") or settings.get("minsize")
    if by_size or period not in _DAYS:
        place = (by_size or period or block).place
        raise unknown(f"By {place}, the log's size or logrotate's own timer decides when it is rotated. Use logs_days.")
    if not count:
        raise unknown(f"{block.place} sets no rotate, so each old log is removed at once. Use logs_days.")
    require_stated(count)
    days = int(count) * _DAYS[period] if count.isdigit() else None
    if days and period == "monthly" and days % 360 == 0:
        days = days // 360 * 365
    most = settings.get("maxage")
    if days is None or (most and not (most.isdigit() and int(most) >= days)):
        raise unknown(f"By {(most or count).place}, the logs' age decides when they are removed. Use logs_days.")
    view.places += [count.place, period.place]
    return timedelta(days=days)


@source(None, ages_needs)
def _days(view: View) -> timedelta:
    """A file's time is that of its last line, so the oldest file reaches back by one more period."""
    found = ages(view, with_empty=True)
    gap = usual_gap(found)
    if gap is None:
        raise unknown("The files' times show no period, so they do not tell how far back the logs reach.")
    return timedelta(days=round((found[-1] - found[0] + gap) / timedelta(days=1)))


_LOG = PATH._replace(example="/var/log/nginx/access.log").needed()
_FIELDS = [
    Ready(
        "retention",
        about(10, "days"),
        [_retention],
        {"path": _LOG, "config": PATH._replace(example="/etc/logrotate.conf")},
    ),
    Ready("days", about(20, "days"), [_days], {"files": GLOB._replace(example="/var/log/nginx/access.log*").needed()}),
]
PACK = Pack("logs", "How long logs are kept", _FIELDS, words_beside(__file__))
