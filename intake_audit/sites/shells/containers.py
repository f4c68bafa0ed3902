"""A container, through the `exec -i` of docker, podman or kubectl."""

import re
import shlex

from intake_audit.model.errors import BadInput
from intake_audit.sites.shells.remote import Remote
from intake_audit.sites.site import Access

_NAME = r"[A-Za-z0-9][\w.-]*"  # It cannot start with a dash, so it is never taken for an option.
_ENGINE = re.compile(rf"(docker|podman)://(?:(?P<user>\w[\w.-]*)@)?(?P<name>{_NAME})(?P<folder>/[^?]*)?")
_PARAMETER = r"(?:namespace|container|context)=[^&]+"
_POD = re.compile(rf"kubectl://(?P<name>{_NAME})(?P<folder>/[^?]*)?(?:\?(?P<query>{_PARAMETER}(?:&{_PARAMETER})*))?")


def open_site(access: Access, _paths: list[str]) -> Remote:
    if url := _ENGINE.fullmatch(access.site):
        user = [f"--user={url['user']}"] if url["user"] else []
        opener = [url[1], "exec", "-i", *user, url["name"]]
    elif url := _POD.fullmatch(access.site):
        options = [f"--{parameter}" for parameter in url["query"].split("&")] if url["query"] else []
        opener = ["kubectl", "exec", "-i", *options, url["name"], "--"]
    else:
        raise BadInput(
            "--site: a container is written docker://[user@]NAME[/folder], podman://[user@]NAME[/folder] or "
            "kubectl://POD[/folder][?namespace=N&container=C&context=X]"
        )
    site = Remote(access, url["folder"] or "", opener)
    if site.whole_machine:
        site.container = "kubernetes" if opener[0] == "kubectl" else opener[0]
    return site.connected(f"`{shlex.join(opener)} sh` must work")
