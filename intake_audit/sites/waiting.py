"""Answers the requests that wait on something else: a program, a database or a web server."""

import pickle
import shlex
from collections.abc import Generator, Iterator, Mapping
from contextlib import ExitStack, closing
from typing import Any
from urllib.parse import quote

from intake_audit.model.errors import NotAsked, Reason, Unmeasured
from intake_audit.model.requests import Get, Handshake, Output, Query, Request, Run, Table
from intake_audit.model.secrets import Secrets, is_public_header, secrets_in_variables
from intake_audit.sites import databases
from intake_audit.sites.databases.client import Client
from intake_audit.sites.databases.database import Database, Rows
from intake_audit.sites.databases.guard import require_read_only
from intake_audit.sites.network.urls import split_url
from intake_audit.sites.paths import Paths
from intake_audit.sites.scratch import Spool
from intake_audit.sites.site import NoConnection
from intake_audit.sites.variables import VARIABLE, expand

_SHORTEST_HEADER = 6


class Answerer:
    """Answers one request after another. The queries of one database share its connection."""

    def __init__(self, paths: Paths, variables: Mapping[str, str], held: ExitStack, *, allow_commands: bool) -> None:
        self._paths = paths
        self._variables = variables
        self._held = held
        self._allow_commands = allow_commands
        self._database: Database | None = None
        self._refusal: Unmeasured | None = None
        self._client: Client | None = None

    def answer(self, request: Request[Any], secrets: Secrets) -> Any:
        """Adds to `secrets` whatever it hands over, since the reply may repeat that."""
        site = self._paths.site
        if site.collected:
            return site.recorded(request)
        if isinstance(request, Run):
            return self._run(request, secrets)
        if isinstance(request, Query):
            return self._query(request, secrets)
        with site.connecting():
            if isinstance(request, Handshake):
                from intake_audit.sites.network.tls import shake_hands

                return shake_hands(request, site)
            assert isinstance(request, Get)
            return self._get(request, secrets)

    def _spool(self, what: str) -> Spool:
        return self._held.enter_context(closing(Spool(what)))

    def _run(self, request: Run, secrets: Secrets) -> Output:
        variables = {} if request.ready else self._variables
        secrets.add(secrets_in_variables(variables.items()))
        secrets.add_from(shlex.join(request.argv))
        if request.ready and not self._paths.site.whole_machine:
            raise NotAsked(Reason.NOT_FOUND, f"A copy cannot run {request.place()}. Measure the machine itself.")
        if request.needs_flag and not self._allow_commands:
            detail = "Commands run only with --allow-commands. Read them first, with `intake-audit measure --plan`."
            raise (NotAsked if request.ready else Unmeasured)(Reason.NOT_ALLOWED, detail)
        stdout, stderr = (self._spool(f"The output of {request.argv[0]}") for _ in range(2))
        return Output(self._paths.site.run(request.argv, variables, stdout, stderr), stdout.file, stderr.file)

    def _get(self, request: Get, secrets: Secrets) -> Any:
        from intake_audit.sites.network.web import get

        url = expand(request.url, self._variables, url=True)
        headers = {name: expand(value, self._variables) for name, value in request.headers}
        private = [value for name, value in headers.items() if not is_public_header(name)]
        parts = [part for value in private for part in (value, value.rpartition(" ")[2])]
        # A variable that the URL starts with says where the server is, which that server may well repeat.
        names = VARIABLE.findall(" ".join([request.url[1:], *dict(request.headers).values()]))
        secrets.add_from(url)
        secrets.add(part for part in parts if len(part) >= _SHORTEST_HEADER)
        secrets.add(secrets_in_variables((name, self._variables[name]) for name in names))
        secrets.add([split_url(url).basic_login])
        return get(url, headers, self._paths.site, want_body=request.with_body)

    def _connected(self, dialect: str, target: str) -> Database:
        if self._refusal:  # A wrong password that is tried for each field would lock the account.
            raise self._refusal
        if self._database is None or not self._database.alive():
            self.close()
            try:
                with self._paths.site.connecting():
                    self._database = databases.connect(dialect, target, self._paths)
            except Unmeasured as error:
                if dialect != "sqlite" or error.reason != Reason.TIMEOUT:  # The next may have the time to copy it.
                    self._refusal = error
                raise
        return self._database

    def _in_each(self, request: Query, database: Database, target: str) -> Generator[Rows, None, None]:
        """A database that turns this account away is left out. The rows say which were not."""
        for name in [row[0] for rows in database.query(request.in_each or "") for row in rows.rows]:
            url = f"{target}{'&' if '?' in target else '?'}dbname={quote(name, safe='')}"
            try:
                other = databases.connect("postgresql", url, self._paths)
            except Unmeasured as error:
                if error.reason != Reason.DENIED:
                    raise
                continue
            with closing(other):
                for rows in other.query(request.sql):
                    yield Rows(["database", *rows.columns], [(name, *row) for row in rows.rows])

    def _through_client(self, request: Query, target: str, dialect: str, cause: str) -> Table:
        if not self._allow_commands:
            detail = f"{cause} With --allow-commands, the query goes through the database's own client there."
            raise Unmeasured(Reason.NOT_ALLOWED, detail)
        self._client = self._client or Client(self._paths.site)
        return self._client.query(request, target, dialect)

    def _query(self, request: Query, secrets: Secrets) -> Table:
        target = expand(request.database, self._variables, url=True)
        secrets.add_from(target)
        dialect = databases.dialect_of(target)
        require_read_only(request.sql, dialect)
        try:
            database = self._connected(dialect, target)
        except NoConnection as refusal:
            return self._through_client(request, target, dialect, refusal.cause)
        spool = self._spool("The query's result")
        columns: list[str] = []
        with closing(
            self._in_each(request, database, target) if request.in_each else database.query(request.sql)
        ) as batches:
            for rows in batches:
                columns = list(rows.columns)
                spool.write(pickle.dumps(rows.rows))

        def spooled() -> Iterator[Any]:
            spool.file.seek(0)
            while spool.file.tell() < spool.size:
                yield pickle.load(spool.file)

        return Table(database.name, columns, spooled)

    def close(self) -> None:
        if self._database:
            self._database.close()
        self._database = None
