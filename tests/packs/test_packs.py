"""Each pack against the real program, with settings changed from their defaults."""

import os
import platform
import pwd
import re
import socket
from http.client import HTTPConnection
from pathlib import Path

import pytest

from intake_audit.cli import main
from intake_audit.packs import rules_of
from tests.driving import Link, load, measure_all, outcome, write
from tests.servers import PASSWORD, free_port, output_of, program, serving


def facts(pack, site, **variables):
    measured = measure_all(site, rules_of([pack], "en"), variables)
    return {name.removeprefix(f"{pack}_"): outcome(found) for name, found in measured.items()}


def test_init(here, capsys):
    assert [main(["init", "--pack=redis", "--pack=sshd", "--lang=ko"]) for _ in range(2)] == [0, 3]
    rules = load("rules.json")
    assert (here / rules["$schema"]).is_file()
    assert all(re.search("[가-힣]", entry["question"]) for entry in rules["fields"])
    assert (main(["init", "--pack=oracle", "--out=new.json"]), main(["packs"])) == (3, 0)
    assert "linux, mysql, nginx, postgresql, redis, sshd" in capsys.readouterr().err


def test_linux_on_this_machine():
    found = facts("linux", "/")
    assert (found["os"], found["cpu_count"]) == (platform.freedesktop_os_release()["ID"], os.cpu_count())
    assert found["memory"] == pytest.approx(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30, rel=0.02)
    shells = {user.pw_name for user in pwd.getpwall() if user.pw_shell.endswith("sh")}
    assert set(found["login_users"]) == shells


def test_linux_on_a_copy(tmp_path):
    write(tmp_path, {
        "etc/os-release": Link("../usr/lib/os-release"), "usr/lib/os-release": 'ID="rocky"\nVERSION_ID="9.10"\n',
        "etc/localtime": Link("/usr/share/zoneinfo/ROK"), "etc/timezone": "UTC", "etc/hostname": "# set by hand\nDB1\n",
        "etc/passwd": "a:x:0:0::/:/bin/sh\nb:x:1:1::/:/sbin/nologin\nc:x:2:2::/:\nsync:x:3:3::/:/bin/sync\n",
        "etc/resolv.conf": "#nameserver 192.0.2.9\nnameserver 192.0.2.1 # first\n",
    })  # fmt: skip
    assert list(facts("linux", tmp_path).values()) == [
        "rocky",
        "9.10",
        "Asia/Seoul",
        "db1",
        "!not_found",
        "!not_found",
        ["a", "c"],
        ["192.0.2.1"],
    ]


@pytest.mark.parametrize("settings", [
    "PermitRootLogin no",
    "Port 2201\nListenAddress 127.0.0.1:2202\nListenAddress 127.0.0.1\nPasswordAuthentication no\nPermitRootLogin yes",
    "Port 2201\nListenAddress [::1]:2202\nPermitRootLogin without-password",
])  # fmt: skip
def test_sshd(tmp_path, ssh, settings):
    write(tmp_path, {"etc/ssh/sshd_config": f"HostKey {ssh.config.parent}/host\n{settings}\n"})
    theirs = output_of(program("sshd", "openssh-server"), "-T", "-f", tmp_path / "etc/ssh/sshd_config")
    found = facts("sshd", tmp_path)
    assert set(found["ports"]) == set(map(int, re.findall(r"(?m)^listenaddress .*:(\d+)$", theirs)))
    assert found["password_login"] == ("\npasswordauthentication yes" in theirs)
    assert f"permitrootlogin {found['root_login']}" in theirs.replace("without-password", "prohibit-password")


@pytest.mark.parametrize("settings", ["", "maxmemory 300mb\nmaxmemory-policy allkeys-lru\nappendonly yes"])
def test_redis(tmp_path, settings):
    port = free_port()
    write(tmp_path, {"etc/redis/redis.conf": f"bind 127.0.0.1\nport {port}\ndir {tmp_path}\n{settings}\n"})

    def theirs(key):
        return output_of(program("redis-cli", "redis-server"), "-p", port, "config", "get", key).partition("\n")[2]

    with serving([program("redis-server", "redis-server"), tmp_path / "etc/redis/redis.conf"], lambda: theirs("port")):
        expected = [port, int(theirs("maxmemory")) / 2**20, theirs("maxmemory-policy"), theirs("appendonly") == "yes"]
    assert list(facts("redis", tmp_path).values()) == expected


@pytest.mark.parametrize(("settings", "megabytes"), [("", 1), ("client_max_body_size 3m;", 3)])
def test_nginx(tmp_path, settings, megabytes):
    ports = [free_port(), free_port()]
    folders = "".join(
        f"{kind}_temp_path {tmp_path}/t;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    write(tmp_path, {
        "etc/nginx/nginx.conf": f"daemon off; pid {tmp_path}/pid; worker_processes 2; events {{}}"
        f"http {{ access_log off; {folders} {settings} include on/*; }}",
        "etc/nginx/on/a": f"server {{ listen 127.0.0.1:{ports[0]} default_server; listen unix:{tmp_path}/s;"
        "server_name _; return 404; }\n"
        f"server {{ listen 127.0.0.1:{ports[1]}; server_name Shop.test www.shop.test; location / {{ return 200; }} }}",
    })  # fmt: skip
    found = facts("nginx", tmp_path)
    assert found == {
        "ports": ports,
        "server_names": ["shop.test", "www.shop.test"],
        "max_body_size": megabytes,
        "workers": "2",
    }

    def status(size):
        connection = HTTPConnection("127.0.0.1", found["ports"][1], timeout=10)
        try:
            connection.request("POST", "/", headers={"Host": found["server_names"][0], "Content-Length": size})
            return connection.getresponse().status
        finally:
            connection.close()

    argv = [program("nginx", "nginx"), "-e", "stderr", "-p", tmp_path, "-c", tmp_path / "etc/nginx/nginx.conf"]
    with serving(argv, lambda: socket.create_connection(("127.0.0.1", ports[0])).close()):
        assert [status(megabytes * 2**20 + more) for more in (0, 1)] == [200, 413]
        master = int((tmp_path / "pid").read_text())
        assert len(Path(f"/proc/{master}/task/{master}/children").read_text().split()) == 2


def test_nginxs_default_port_and_a_server_with_no_name(tmp_path):
    write(
        tmp_path,
        {
            "etc/nginx/nginx.conf": "http { server { } server { listen [::]:443 ssl; }"
            "server { listen [::1]; listen localhost; } }"
        },
    )
    assert list(facts("nginx", tmp_path).values()) == [[80, 443], [], 1, "1"]


def test_postgresql(postgresql, tmp_path):
    postgresql.sql(
        f"create extension citext; create role roaming login password '{PASSWORD}';"
        "alter role roaming set timezone = 'Asia/Tokyo'"
    )
    found = facts("postgresql", tmp_path, INTAKE_POSTGRESQL_URL=postgresql.url())
    assert 0.005 < found.pop("data_size") < 0.1
    assert found == {
        "version": postgresql.sql("show server_version").split()[0], "max_connections": 43, "shared_buffers": 24,
        "timezone": "Europe/Oslo",
        "databases": ["shop"], "extensions": ["citext"], "archiving": True, "replicas": 0,
    }  # fmt: skip
    assert facts("postgresql", tmp_path, INTAKE_POSTGRESQL_URL=postgresql.url("roaming"))["timezone"] == "!denied"


def test_mysql(mariadb, tmp_path):
    mariadb.sql(f"create database unseen; grant select on shop.* to narrow@'127.0.0.1' identified by '{PASSWORD}'")
    found = facts("mysql", tmp_path, INTAKE_MYSQL_URL=mariadb.url())
    assert found.pop("data_size") < 0.01
    assert found == {
        "version": mariadb.sql("select version()").partition("-")[0], "max_connections": 47, "buffer_pool_size": 48,
        "charset": "euckr", "databases": ["shop", "unseen"], "binary_log": True,
    }  # fmt: skip
    narrow = facts("mysql", tmp_path, INTAKE_MYSQL_URL=mariadb.url("narrow"))
    assert (narrow["databases"], narrow["data_size"], narrow["charset"]) == ("!denied", "!denied", "euckr")
