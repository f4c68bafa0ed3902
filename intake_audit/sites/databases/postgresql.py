"""PostgreSQL, through psycopg. No setting of the session is changed that a query could then report as a fact."""

import math
import os
import re
import threading
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import islice
from typing import Any

import psycopg

from intake_audit.model.errors import Reason, Unmeasured
from intake_audit.sites import deadline
from intake_audit.sites.databases import refusals
from intake_audit.sites.databases.database import BATCH_ROWS, Rows, hang_up, refusal
from intake_audit.sites.network.urls import split_url
from intake_audit.sites.paths import Paths
from intake_audit.sites.site import Address

_environment_lock = threading.Lock()
_hidden_variables: dict[str, str] = {}
_connecting = 0


@contextmanager
def _without_libpq_variables() -> Iterator[None]:
    """PGTZ and PGOPTIONS would colour the facts, and PGPASSWORD would go to whichever host a rule names."""
    global _connecting  # noqa: PLW0603 - the environment is global too, and several threads may connect at once
    with _environment_lock:
        _connecting += 1
        _hidden_variables.update({name: os.environ.pop(name) for name in list(os.environ) if re.match("PG[A-Z]", name)})
    try:
        yield
    finally:
        with _environment_lock:
            _connecting -= 1
            if not _connecting:
                os.environ.update(_hidden_variables)
                _hidden_variables.clear()


def _refusal(error: Exception) -> Unmeasured:
    state = getattr(error, "sqlstate", None)
    if state:
        return refusal(refusals.of_sql_state(state), error)
    if not isinstance(error, psycopg.OperationalError):
        return refusal(Reason.UNREADABLE, error)
    return refusal(refusals.of_postgresql_login(str(error)), error)


class Postgresql:
    def __init__(self, target: str, paths: Paths) -> None:
        url = split_url(target)
        given = {"user": url.user, "password": url.password, "host": url.host, "port": url.port}
        settings: dict[str, Any] = {k: v for k, v in (given | {"dbname": url.path[1:]}).items() if v}
        settings |= url.parameters
        host = settings.get("host", "")
        port = str(settings.get("port", 5432))
        if "," in host or not port.isdigit() or {"hostaddr", "service"} & set(settings):
            raise Unmeasured(Reason.UNREADABLE, "The URL must name one server, by host and port. Correct it.")
        socket_path = f"{host or '/var/run/postgresql'}/.s.PGSQL.{port}"
        seen = Address(host if host and not host.startswith("/") else socket_path, int(port))
        reached = paths.site.reach(seen)
        if reached != seen:  # The name stays, for the certificate to be checked against.
            settings |= {
                "hostaddr": reached.host,
                "port": reached.port,
                "host": host if host == seen.host else "localhost",
            }
        settings["fallback_application_name"] = "intake-audit"
        settings["connect_timeout"] = max(math.ceil(deadline.remaining()), 2)
        try:
            with _without_libpq_variables():
                self._connection = psycopg.connect(autocommit=True, prepare_threshold=None, **settings)
        except psycopg.errors.ConnectionTimeout:
            raise deadline.timed_out() from None
        except (psycopg.Error, UnicodeError) as error:
            raise _refusal(error) from None
        info = self._connection.info
        self.name = f"postgresql://{info.user}@{host}:{port}/{info.dbname}"

    def _end_query(self) -> None:
        with suppress(psycopg.Error):
            self._connection.cancel_safe(timeout=3)
        if not self._finished.wait(3):
            hang_up(self._socket)

    def _rows(self, sql: str) -> Generator[Rows, None, None]:
        cursor = self._connection.cursor()
        size = BATCH_ROWS if psycopg.capabilities.has_stream_chunked() else 1
        # `stream` uses the extended protocol, in which the server itself refuses a second statement.
        with closing(cursor.stream(sql.encode(self._encoding()), size=size)) as rows:  # type: ignore[type-var]
            while batch := list(islice(rows, 1)):
                columns = [column.name for column in cursor.description or ()]
                yield Rows(columns, batch + list(islice(rows, BATCH_ROWS)))

    def _encoding(self) -> str:
        return "utf-8" if self._connection.info.encoding == "ascii" else self._connection.info.encoding

    def query(self, sql: str) -> Generator[Rows, None, None]:
        # SHOW can write nothing, so it runs outside our transaction, and sees none of its settings.
        shows = bool(re.match(r"\s*show\s", sql, re.IGNORECASE))
        self._finished, self._socket = threading.Event(), self._connection.fileno()
        with deadline.watching(self._end_query):
            try:
                if not shows:  # With row_security off, a policy that would hide rows is an error instead.
                    self._connection.execute("begin read only; set local row_security = off")
                yield from self._rows(sql)
            # psycopg raises the second for a time or an interval that the server does not write in its default style.
            except (psycopg.Error, NotImplementedError, UnicodeError) as error:
                raise _refusal(error) from None
            finally:
                with suppress(psycopg.Error):
                    self._connection.rollback()
                self._finished.set()

    def alive(self) -> bool:
        return (
            not self._connection.closed
            and self._connection.info.transaction_status == psycopg.pq.TransactionStatus.IDLE
        )

    def close(self) -> None:
        self._connection.close()


connect = Postgresql
