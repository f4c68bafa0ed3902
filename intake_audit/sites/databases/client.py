"""A query through the host's own client, for a site that can carry no connection.

The collector asks in the same way.
"""

import math
import re
from contextlib import closing
from pathlib import Path
from shlex import join, quote

from intake_audit.model.errors import Reason
from intake_audit.model.requests import Query, Table
from intake_audit.sites import deadline
from intake_audit.sites.databases.guard import require_fit_for_client
from intake_audit.sites.databases.printed import NO_PROGRAM, table_in
from intake_audit.sites.scratch import Spool
from intake_audit.sites.shells.remote import Remote
from intake_audit.sites.site import Site

SHELL_FUNCTIONS = Path(__file__).with_name("clients.sh")
WRONG_PASSWORD = re.compile("ERROR 1045|WRONGPASS|AUTH failed|authentication failed")


def plain_sql(sql: str) -> str:
    return sql.strip().rstrip("; \t\r\n")


def ask_on(site: Remote, request: Query, url: str, dialect: str) -> tuple[int, bytes, bytes]:
    """The URL goes to the shell through its input, so the password is on no command line."""
    functions = "".join(file.read_text("utf-8") for file in (SHELL_FUNCTIONS.with_name("asking.sh"), SHELL_FUNCTIONS))
    call = join(["query", "${INTAKE_URL}", dialect, plain_sql(request.sql), request.in_each or ""])
    script = (
        f"{functions}\nseconds={max(math.ceil(deadline.remaining()), 1)} INTAKE_URL={quote(url.strip())}\n"
        f"export INTAKE_URL\ncommand -v timeout >/dev/null || missing timeout\n{call}\n"
    )
    with closing(Spool("The query's result")) as stdout, closing(Spool("The client's errors")) as stderr:
        status = site.run_script(script, stdout, stderr)
        stdout.file.seek(0)
        stderr.file.seek(0)
        return status, stdout.file.read(), stderr.file.read()


class Client:
    def __init__(self, site: Site) -> None:
        assert isinstance(site, Remote)
        self._site = site
        self._refused: tuple[int, bytes, bytes] | None = None

    def query(self, request: Query, url: str, dialect: str) -> Table:
        require_fit_for_client(request.sql, dialect)
        status, output, errors = self._refused or ask_on(self._site, request, url, dialect)
        # A wrong password that is tried for each field would lock the account.
        if status == NO_PROGRAM or WRONG_PASSWORD.search(errors.decode(errors="replace")):
            self._refused = status, output, errors
        return table_in(status, output, errors, unanswered=Reason.UNREACHABLE)
