"""Small copies of three servers, and short ways to audit them together."""

import io

from xlsxwriter import Workbook

from tests.driving import audit, cli, load, write
from tests.packs.asking import ready_rule
from tests.packs.copies import cpus, dpkg


def server(name, processors, gigabytes, address):
    return {
        "etc/hostname": f"{name}\n", "etc/timezone": "Europe/Oslo\n", "proc/cpuinfo": cpus(processors),
        "proc/meminfo": f"MemTotal: {gigabytes * 2**20} kB\n", "etc/os-release": 'ID=debian\nVERSION_ID="12"\n',
        "proc/net/fib_trie": f"|-- {address}\n /32 host LOCAL\n|-- 192.0.2.99\n /32 host LOCAL\n",
        "proc/net/route": "Iface\n", "proc/net/if_inet6": "", "var/lib/dpkg/status": dpkg(cron="3.0-1"),
    }  # fmt: skip


SERVERS = {
    "front1": server("front1.shop.example", 2, 4, "192.0.2.1"),
    "front2": server("front2", 2, 8, "192.0.2.2"),
    "store1": server("store1", 8, 32, "192.0.2.3")
    | {"etc/postgresql/15/main/postgresql.conf": "max_connections = 70\n"},
}


def build(where, **changed):
    return [write(where / "servers" / name, files | changed.get(name, {})) for name, files in SERVERS.items()]


def each(probe, name, site="*", **more):
    return ready_rule(probe, name=name, site=site, **more)


def workbook(**sheets):
    saved = io.BytesIO()
    with Workbook(saved, {"in_memory": True}) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return saved.getvalue()


def short(run):
    """Each field's verdict, or for one that was not compared its reason."""
    return {check.rule.name: check.reason or check.verdict.partition("_")[0] for check in run.audit.checks}


def engage(where, sites, **sheets):
    """`init` and a run. Gives the rules by their questions, and the run."""
    write(where, {"d.xlsx": workbook(**sheets)})
    done = cli("init", "--answers=d.xlsx", *(f"--site={site}" for site in sites), cwd=where)
    assert done.returncode == 0, done.said
    rules = load(where / "rules.json")["fields"]
    return {rule["question"]: rule for rule in rules}, audit(where, rules, None, site=sites, files=["d.xlsx"])
