"""The sample of several servers: copies of a shop's four machines, and the workbook that its staff filled in.

Since they last looked, one web server got more memory, the application's server a new release, and the database another
major version. An old file server is listed that nobody gave access to.
"""

import io
from pathlib import Path

from intake_audit.files.writing import write_new
from intake_audit.measure.inquiry import SAMPLE_MARKER
from intake_audit.model.errors import BadInput
from intake_audit.model.messages import install_hint

_ANSWERS = [
    ["General", "Business owner", "일반", "업무 담당 부서", "Sales"],
    ["General", "Server time zone", "일반", "서버 시간대", "Seoul"],
    ["General", "Is SSH password login allowed?", "일반", "SSH 비밀번호 로그인 허용 여부", "no"],
    ["Web servers", "Listening ports", "웹 서버", "열린 포트", "22, 443"],
    ["Web servers", "Web server version", "웹 서버", "웹 서버 버전", "1.24"],
    ["Database", "Database version", "데이터베이스", "데이터베이스 버전", "PostgreSQL 13"],
    ["Database", "Maximum database connections", "데이터베이스", "데이터베이스 최대 연결 수", "200"],
    ["Database", "How often does the backup run?", "데이터베이스", "백업 주기", "daily"],
]
_SERVERS: list[list[object]] = [
    ["web01", "Web", "Ubuntu 24.04", 2, 4],
    ["web02", "Web", "Ubuntu 24.04", 2, 4],
    ["app01", "Application", "Debian 11", 4, 16],
    ["db01", "Database", "Debian 12", 8, 32],
    ["old-ftp", "Files", "CentOS 7", 1, 2],
]
_HEADERS = {
    "en": {
        "Questions": ["Section", "Question", "Answer"],
        "Servers": ["Server name", "Role", "Operating system", "vCPU", "RAM (GB)"],
    },
    "ko": {"질문": ["구분", "질문", "답변"], "서버": ["서버명", "역할", "운영체제", "vCPU", "메모리 (GB)"]},
}
_UBUNTU = {"etc/os-release": 'ID=ubuntu\nVERSION_ID="24.04"\n'}
_DEBIAN = {"etc/os-release": 'ID=debian\nVERSION_ID="12"\n', "etc/debian_version": "12.7\n"}


def _machine(name: str, cpus: int, gigabytes: int, ports: list[int], packages: dict[str, str]) -> dict[str, str]:
    sockets = (f"{row}: 00000000:{port:04X} 00000000:0000 0A 0\n" for row, port in enumerate([22, *ports]))
    installed = (f"Package: {one}\nStatus: install ok installed\nVersion: {own}\n\n" for one, own in packages.items())
    return {
        SAMPLE_MARKER: "A sample site, written by `intake-audit demo --estate`.\n",
        "etc/hostname": f"{name}\n",
        "etc/timezone": "Asia/Seoul\n",
        "etc/ssh/sshd_config": "PasswordAuthentication no\nKbdInteractiveAuthentication no\n",
        "proc/cpuinfo": "".join(f"processor\t: {number}\n\n" for number in range(cpus)),
        "proc/meminfo": f"MemTotal: {gigabytes * 2**20} kB\n",
        "proc/net/tcp": "sl local_address rem_address st\n" + "".join(sockets),
        "proc/net/tcp6": "sl local_address rem_address st\n",
        "var/lib/dpkg/status": "".join(installed),
    }


def _machines() -> dict[str, dict[str, str]]:
    database = {
        "etc/postgresql/15/main/postgresql.conf": "max_connections = 200\n",
        "etc/cron.d/backup": "0 1 * * * postgres /usr/local/bin/backup-orders\n",
    }
    return {
        "web01": _machine("web01", 2, 4, [443], {"nginx": "1.24.0-2"}) | _UBUNTU,
        "web02": _machine("web02", 2, 8, [443, 9100], {"nginx": "1.24.0-2"}) | _UBUNTU,
        "app01": _machine("app01", 4, 16, [8080], {"tomcat10": "10.1.6-1"}) | _DEBIAN,
        "db01": _machine("db01", 8, 32, [5432], {"postgresql-15": "15.8-0"}) | _DEBIAN | database,
    }


def _workbook(lang: str) -> bytes:
    from xlsxwriter import Workbook

    questions: list[list[object]] = [[*(row[2:4] if lang == "ko" else row[:2]), row[4]] for row in _ANSWERS]
    saved = io.BytesIO()
    with Workbook(saved, {"in_memory": True}) as book:
        heading = book.add_format({"bold": True, "bottom": 1})
        for (title, header), rows in zip(_HEADERS[lang].items(), (questions, _SERVERS), strict=True):
            sheet = book.add_worksheet(title)
            sheet.write_row(0, 0, header, heading)
            for number, row in enumerate(rows, 1):
                sheet.write_row(number, 0, row)
            sheet.autofit()
    return saved.getvalue()


def write_estate(folder: Path, lang: str) -> tuple[Path, list[Path]]:
    """Gives the workbook and the sites. What is there stays, so an edit to the sample shows as a change."""
    workbook = folder / "discovery.xlsx"
    sites = {folder / "servers" / name: files for name, files in _machines().items()}
    if not all((site / SAMPLE_MARKER).exists() for site in sites):
        for path in (workbook, folder / "rules.json", folder / "servers"):
            if path.exists():
                raise BadInput(f"{path}: this is not part of the sample, so it is left alone; name another folder")
    try:
        files = {workbook: _workbook(lang)}
    except ImportError as error:
        raise BadInput(f"{workbook}: {install_hint(error)}") from None
    files |= {site / name: text.encode() for site, own in sites.items() for name, text in own.items()}
    for path, content in files.items():
        if not path.exists():
            write_new(path, content)
    return workbook, list(sites)
