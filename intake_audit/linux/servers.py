"""Which config files are a running server's own."""

from collections.abc import Callable

from intake_audit.model.errors import Lacking, NotAsked, Reason
from intake_audit.ready.view import View, absent


def own_configs(paths: list[str], named: str, port: str, port_of: Callable[[str], str]) -> list[str]:
    """The file that the server names, or else those that set its port.

    With two clusters on one machine, the other one's file would look like a change that waits for a restart.
    """
    if named:
        return [named]
    own = [path for path in paths if port_of(path) == port]
    if not own:
        raise absent(f"No config file on this site is that of the server on port {port}.")
    return own


def require_some(paths: list[str], program_name: str) -> list[str]:
    if not paths:
        raise Lacking(f"There is no config file of {program_name} on this site where the distributions keep it.")
    return paths


def only_without(view: View, url: str) -> None:
    """Skips a source where the URL is set. That server may be on another machine than the packages are."""
    if view.is_named(url):
        raise NotAsked(Reason.NOT_FOUND, "The server itself was asked.")
