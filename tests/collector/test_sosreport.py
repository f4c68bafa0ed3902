import json
import os
import shutil

import pytest

from intake_audit.ready.catalogue import rules_of
from tests.collector.collecting import outcomes
from tests.driving import rule, sh, write
from tests.packs.asking import ready_rule
from tests.servers import program

MOVING = ("linux_disk_used", "linux_disk_free", "linux_uptime", "linux_listening_ports")
RULES = [one for one in rules_of(["linux", "sshd", "nginx", "software"], "en") if one["name"] not in MOVING]
RULES += [ready_rule("software_version name=nginx"), rule("link", probe={"link": "etc/localtime"})]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """By Debian's own sos, with plugins that touch no network."""
    where = tmp_path_factory.mktemp("sos")
    as_root = [] if os.geteuid() == 0 else ["sudo", "-n"]
    plugins = "host,release,memory,processor,filesys,dpkg,ssh,date,sudo,nginx"
    sh(*as_root, program("sos", "sosreport"), "report", "--batch", "-q", "--tmp-dir", where, "-o", plugins, cwd=where)
    [archive] = where.glob("*.tar.xz")
    sh(*as_root, "chown", str(os.getuid()), archive, cwd=where)
    return archive


def test_it_gives_the_machines_facts_or_none(report):
    direct, sent = outcomes("/", RULES, allow_commands=True), outcomes(report, RULES)
    known = {name: fact for name, fact in sent.items() if str(fact)[0] != "!"}
    assert known == {name: fact if direct[name] == "!denied" else direct[name] for name, fact in known.items()}
    assert {"linux_os", "linux_hostname", "linux_memory", "nginx_ports", "software_version name=nginx"} <= set(known)
    assert (sent["linux_dns_servers"], sent["link"]) == ("!not_collected", "!not_collected")


def test_after_sos_clean_a_name_is_no_fact(report, tmp_path):
    shutil.unpack_archive(report, tmp_path, filter="tar")
    [path] = tmp_path.glob("*/sos_reports/manifest.json")
    manifest = json.loads(path.read_text())
    manifest["components"]["cleaner"] = {}
    path.write_text(json.dumps(manifest))
    sent = outcomes(tmp_path, RULES)
    assert (sent["linux_hostname"], sent["linux_os"]) == ("!not_collected", outcomes("/", RULES)["linux_os"])


@pytest.mark.parametrize(("mounts", "expected"), [
    ("systemd-1 /proc/sys/fs/binfmt_misc autofs rw 0 0", ["virtual", 1]),
    ("/dev/vda / ext4 rw 0 0", ["!not_collected", 1]),
    ("overlay / overlay rw 0 0", ["!not_collected", "!not_collected"]),
])  # fmt: skip
def test_a_container_is_not_taken_for_its_host(tmp_path, mounts, expected):
    manifest = {"start_time": "2026-01-02T03:04:05+00:00", "components": {"report": {"plugins": {}}}}
    cpuinfo = "processor : 0\nflags : hypervisor\n"
    write(tmp_path, {"sos_reports/manifest.json": manifest, "proc/mounts": mounts, "proc/cpuinfo": cpuinfo})
    assert (
        list(outcomes(tmp_path, [ready_rule("linux_virtualization"), ready_rule("linux_cpu_count")]).values())
        == expected
    )
