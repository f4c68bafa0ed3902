"""The open shells of one site. Each waiting probe gets its own, until the server refuses more (MaxSessions)."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from intake_audit.sites import deadline
from intake_audit.sites.shells.shell import Lost, Shell

_TRIES_AFTER_A_CLOSE = 40  # A session that we gave up ends on the server only when its command does.


class Shells:
    def __init__(self, opener: Sequence[str], first: str) -> None:
        self._opener = opener
        self._first = first
        self._lock = threading.Lock()
        self._idle: list[Shell] = []
        self._users: list[int] = []  # The threads that have a shell, or are opening one.
        self._is_limited = False

    def _others_have_one(self) -> bool:
        return any(user != threading.get_ident() for user in self._users)

    def _try_to_take(self) -> Shell | None:
        with self._lock:
            if not self._idle and self._is_limited and self._others_have_one():
                return None
            self._users.append(threading.get_ident())
            if self._idle:
                return self._idle.pop()
        try:
            return Shell(self._opener, self._first)
        except BaseException as error:
            with self._lock:
                self._users.remove(threading.get_ident())
                if not isinstance(error, Lost) or not (self._idle or self._others_have_one()):
                    raise
                self._is_limited = True
            return None

    def _take(self) -> Shell:
        tries_left = _TRIES_AFTER_A_CLOSE
        while True:
            try:
                if shell := self._try_to_take():
                    return shell
            except Lost as error:
                tries_left -= 1
                if not tries_left or "refused by peer" not in error.said:
                    raise
            deadline.wait_turn()

    @contextmanager
    def one(self) -> Iterator[Shell]:
        shell = self._take()
        try:
            yield shell
        finally:
            if not shell.idle:
                shell.close()
            with self._lock:
                self._idle += [shell] if shell.idle else []
                self._users.remove(threading.get_ident())

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()
