"""Copies of machines with their processes and sockets."""

import os
import socket
import time

from intake_audit.check import outputs, sitecheck
from intake_audit.check.options import Options
from tests.driving import Link, write
from tests.estate.shop import server
from tests.packs.copies import INSTALLABLE, SOCKETS, WANTS, dpkg
from tests.servers import output_of


def running(pid: int, unit: str | None, *words: str, parent: int = 1, group: str = "") -> dict[str, str]:
    group = group or (f"/system.slice/{unit}.service" if unit else "/user.slice/session-1.scope")
    return {
        f"proc/{pid}/cmdline": "\0".join(words) + "\0", f"proc/{pid}/stat": f"{pid} (a) b) S {parent} 0",
        f"proc/{pid}/cgroup": f"0::{group}\n",
    }  # fmt: skip


def enabled(*units):
    files = {f"usr/lib/systemd/system/{unit}.service": INSTALLABLE for unit in units}
    return files | {f"{WANTS}/{unit}.service": Link(f"/usr/lib/systemd/system/{unit}.service") for unit in units}


def tcp(*rows: tuple[int, str] | tuple[int, str, str]) -> dict[str, object]:
    """Each is a process id, its own end, and the other end unless it listens."""

    def end(text):
        address, port = text.split(":")
        return f"{socket.inet_aton(address)[::-1].hex().upper()}:{int(port):04X}"

    files, table = {}, [SOCKETS]
    for number, (pid, here, *there) in enumerate(rows, 100 * len(rows)):
        state = f"{end(there[0])} 01" if there else "00000000:0000 0A"
        table.append(f"{number}: {end(here)} {state} 0:0 0:0 0 0 0 {number} 1\n")
        files[f"proc/{pid}/fd/{number}"] = Link(f"socket:[{number}]")
    return files | {"proc/net/tcp": "".join(table), "proc/net/tcp6": SOCKETS}


def stock(name: str = "stock", address: str = "192.0.2.1") -> dict[str, object]:
    """What a distribution brings, and nothing else."""
    return server(name, 2, 4, address) | {
        "etc/os-release": 'ID=ubuntu\nVERSION_ID="26.04"\n', "proc/mounts": "/dev/sda1 / ext4 rw 0 0\n",
        "var/lib/dpkg/status": dpkg(cron="3.0-1",
            python3__11="3.11.2-6") + "Package: x\nConffiles:\n /etc/cron.d/x 1f\n",
        "etc/crontab": "17 * * * * root cd / && run-parts --report /etc/cron.hourly\n",
        "etc/cron.d/x": "1 1 * * * root x",
        "etc/cron.daily/logrotate": "#!/bin/sh\nlogrotate", "var/spool/cron/crontabs": None,
        **running(1, None, "/sbin/init", parent=0), "proc/2/cmdline": "", **running(30, "ssh", "/usr/sbin/sshd", "-D"),
        **running(31, "unattended-upgrades", "/usr/bin/python3", "/usr/share/unattended-upgrades/shutdown"),
        **running(32, None, "vim", "/opt/jenkins.war", parent=30), **running(33, "cron", "/opt/bin/nightly", parent=30),
        **enabled("ssh", "cron"), **tcp((30, "0.0.0.0:22"), (30, f"{address}:22", "198.51.100.1:50000")),
    }  # fmt: skip


JAVA = ["/srv/jdk/bin/java", "-Xmx1g", "-Dmail.password=Zq7Xk9Lm4", "-Xmx3072m", "-Dthreads=64",
    "-Dcatalina.base=/data/one",
        "-Dcatalina.home=/data/tomcat", "-classpath", "a.jar", "org.apache.catalina.startup.Bootstrap",
            "-Xmx9g"]  # fmt: skip
APPLICATION = stock("app1", "192.0.2.2") | {
    "srv/jdk/release": 'JAVA_VERSION="1.8.0_402"\nIMPLEMENTOR="Amazon.com Inc."\n', "srv/jdk/bin/java": "",
    "data/tomcat/RELEASE-NOTES": "  Apache Tomcat Version 7.0.109\n", "etc/hosts": "192.0.2.3 store.example store\n",
    "data/one/conf/server.xml": '<Server><Service><Connector port="8080" maxThreads="${threads}"/>'
    '<Engine name="Catalina"><Host name="localhost"/></Engine></Service></Server>',
    "data/one/conf/web.xml": "<web-app><session-config><session-timeout>20</session-timeout>"
    "</session-config></web-app>",
    "data/one/webapps/erp/META-INF/context.xml": '<Context><Resource name="jdbc/erp" type="javax.sql.DataSource" '
    'maxActive="33" password="Zq7Xk9Lm4" url="jdbc:postgresql://store/erp"/></Context>',
    "data/one/webapps/erp.war": "", "data/one/webapps/manager/index.jsp": "",
    "etc/cron.d/erp": "5 4 * * 1 erp /opt/erp/send-invoices --token Zq7Xk9Lm4 >/dev/null 2>&1\n",
    "etc/anacrontab": "1 5 cron.daily run-parts /etc/cron.daily\n7 25 report /opt/erp/weekly\n",
    "etc/postfix/main.cf": "relayhost = old.example\nrelayhost = [relay.example]:submission\n",
    "proc/mounts": "/dev/sda1 / ext4 rw 0 0\n//files/scans /mnt/scans cifs rw 0 0\n",
    "etc/systemd/system/sync.service": INSTALLABLE, f"{WANTS}/sync.service": Link("/etc/systemd/system/sync.service"),
    **running(40, "erp", *JAVA), **running(41, "sync", "/usr/bin/python3", "/opt/sync/main.py"),
    **running(42, "zabbix-agent", "/usr/sbin/zabbix_agentd"), **enabled("zabbix-agent"),
    **tcp((30, "0.0.0.0:22"), (40, "0.0.0.0:8080"), (40, "127.0.0.1:8005"), (40, "192.0.2.2:40001", "192.0.2.3:5432"),
          (41, "192.0.2.2:40002", "203.0.113.5:443"), (40, "192.0.2.2:8080", "192.0.2.1:40003")),
}  # fmt: skip
STORE = stock("store", "192.0.2.3") | {
    "var/lib/dpkg/status": dpkg(postgresql_12="12.9-1.pgdg120+1", php8__0_cli="8.0.30-1"),
    **running(50, "postgresql@12-main", "/usr/lib/postgresql/12/bin/postgres"), **enabled("postgresql"),
    **running(51, "postgresql@12-main", "postgres: 12/main: checkpointer", parent=50), "run/reboot-required": "",
}  # fmt: skip


def certificate(path, days):
    path.parent.mkdir(parents=True, exist_ok=True)
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", os.devnull]
    output_of("openssl", "req", "-x509", *key, "-days", days, "-subj", "/CN=erp.example", "-out", path)


def backups(site, days):
    for day in days:
        os.utime(write(site, {f"b/{day}.gz": "x"}) / f"b/{day}.gz", (time.time() - day * 86_400,) * 2)


def discover(where, sites, rules=(), answers=None, **options):
    """A run with discovery on, into where/out."""
    rules = [*rules, {"name": "note", "kind": "exact", "ask": False}]
    write(where, {"rules.json": {"discover": True, "fields": rules}, "answers.json": answers or {"note": ""}})
    chosen = Options(
        [where / "answers.json"],
        rules=where / "rules.json",
        site=list(map(str, sites)),
        out_dir=where / "out",
        **options,
    )
    return outputs.write_run(sitecheck.check_site(chosen), chosen)


def listed(run, site=None):
    return {
        f"{one.kind} {one.name} {one.detail}".strip() for one in run.audit.discovered.listed if site in (None, one.site)
    }
