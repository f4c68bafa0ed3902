"""A machine over SSH, through the system's OpenSSH client and one shared connection."""

import os
import re
import socket
import subprocess
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from intake_audit.model.errors import BadInput, Reason, Unmeasured
from intake_audit.sites.scratch import private_folder
from intake_audit.sites.shells.remote import Remote
from intake_audit.sites.shells.shell import Connection, Lost
from intake_audit.sites.site import Access, Address, NoConnection

_URL = re.compile(
    r"ssh://(?:(?P<user>[^/:\s]+)@)?(?P<host>\[[\w:.%]+\]|\w[\w.-]*)(?::(?P<port>\d{1,5}))?(?P<folder>/.*)?"
)
_OPTIONS = ("BatchMode=yes", "ClearAllForwardings=yes", "RemoteCommand=none", "ForwardAgent=no", "ForwardX11=no")
_FIRST_ONLY = ("ControlMaster=yes", "ControlPersist=no", "ConnectTimeout=15", "ServerAliveInterval=10", "LogLevel=INFO")
_FORBIDDEN = re.compile("open failed: (?:administratively prohibited|connect failed: open failed)")
# If the shared connection is gone, ssh would quietly make another. A proxy that fails prevents that.
_LATER_ONLY = ("ControlMaster=no", "ProxyCommand=false")


class Ssh(Remote):
    def __init__(self, access: Access, url: re.Match[str], control_socket: str) -> None:
        self._host = url["host"].strip("[]")
        self._forwards: dict[Address, Address] = {}
        self._forwarding = threading.Lock()
        self._shared = ["ssh", "-T", "-S", control_socket.replace("%", "%%")]
        self._control_socket = control_socket
        self._given = []
        for flag, value in (("-F", access.ssh_config), ("-l", url["user"]), ("-p", url["port"])):
            self._given += [flag, str(value)] if value else []
        super().__init__(access, url["folder"] or "", self._command(_LATER_ONLY))

    def _command(self, options: tuple[str, ...], *flags: str) -> list[str]:
        return [
            *self._shared,
            *flags,
            *self._given,
            *(f"-o{option}" for option in _OPTIONS + options),
            "--",
            self._host,
        ]

    def set_up(self) -> None:
        self._connection = self.held.enter_context(closing(Connection(self._command(_FIRST_ONLY, "-N"))))
        self._connection.wait_for(self._control_socket)

    @contextmanager
    def connecting(self) -> Iterator[None]:
        """ssh takes a forwarded connection, and learns only then that the server will not carry it."""
        try:
            yield
        except Unmeasured as error:
            if error.reason == Reason.UNREACHABLE and _FORBIDDEN.search(self._connection.said()):
                raise NoConnection("This SSH server allows no forwarding (AllowTcpForwarding).") from None
            raise

    def reach(self, address: Address) -> Address:
        with self._forwarding:
            if address not in self._forwards:
                self._forwards[address] = self._forward(address)
            return self._forwards[address]

    def _forward(self, address: Address) -> Address:
        target = address.host if address.host.startswith("/") else f"[{address.host}]:{address.port}"
        for _ in range(3):  # Another program may take the free port first.
            with socket.create_server(("127.0.0.1", 0)) as free:
                port = free.getsockname()[1]
            request = ["-F", os.devnull, "-O", "forward", "-L", f"127.0.0.1:{port}:{target}", "--", self._host]
            try:
                done = subprocess.run([*self._shared, *request], capture_output=True, check=False, timeout=10)
            except subprocess.TimeoutExpired:
                break
            if not done.returncode:
                return Address("127.0.0.1", port)
        raise Lost(f"it could not carry a connection to {address.host}")


def open_site(access: Access, _paths: list[str]) -> Ssh:
    url = _URL.fullmatch(access.site)
    if not url:
        raise BadInput("--site: an SSH site is written ssh://[user@]host[:port][/folder], with no password in it")
    if access.ssh_config and not access.ssh_config.exists():
        raise BadInput(f"{access.ssh_config}: there is no such file")
    folder = ExitStack()
    try:
        site = Ssh(access, url, str(folder.enter_context(private_folder(for_socket=True)) / "s"))
    except Unmeasured as error:
        raise BadInput(f"{access.site}: {error.detail}") from None
    site.held.push(folder)
    command = f"ssh {url['host']}{' sudo -n sh' if access.sudo else ''}"
    return site.connected(f"`{command}` must work without a prompt, with the host's key already known")
