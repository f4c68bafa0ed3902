"""The same files are given to the real server and to us."""

import os
import re

from tests.driving import measure, outcome, write
from tests.servers import as_postgres, free_port, output_of, program, serving, temporary_home


def ours(path, key, **more):
    return outcome(measure("/", {"config": str(path), "key": key}, **more))


def test_sshd(tmp_path):
    server = program("sshd", "openssh-server")
    if os.geteuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)
    output_of("ssh-keygen", "-qN", "", "-t", "ed25519", "-f", tmp_path / "key")
    write(tmp_path, {
        "sshd_config": f"HostKey {tmp_path}/key\nInclude {tmp_path}/d/*.conf\nmaxauthtries 9\nPort=2201\n"
        'AllowUsers a b\nAllowUsers c # note\nLoginGraceTime 1m30\nBanner "/a b"\nX11Forwarding no\n'
        "ChallengeResponseAuthentication no\nMatch all\nX11Forwarding yes\nMaxSessions 3\n",
        "d/20.conf": "MaxAuthTries 5\nPort 2202\n", "d/10.conf": "#MaxAuthTries 1\n  MaxAuthTries 4\n",
        "d/x.txt": "Port 1\n",
    })  # fmt: skip
    theirs = output_of(server, "-T", "-f", tmp_path / "sshd_config")
    for key in (
        "maxauthtries",
        "port",
        "allowusers",
        "banner",
        "x11forwarding",
        "maxsessions",
        "kbdinteractiveauthentication",
    ):
        assert sorted(ours(tmp_path / "sshd_config", key, kind="set")) == sorted(
            re.findall(f"(?m)^{key} (.*)", theirs)
        ), key
    assert f"logingracetime {ours(tmp_path / 'sshd_config', 'LoginGraceTime', unit='seconds')}\n" in theirs


def test_postgresql():
    server = program("postgres", "postgresql")
    with temporary_home(as_postgres().get("user")) as home:
        write(home, {
            "postgresql.conf": f"data_directory = '{home}/data'\nport 1\ninclude_dir 'd'\nWORK_MEM = 2048 # kB\n"
            "include_if_exists = 'gone.conf'\ncluster_name = 'it''s #1'\nshared_buffers = 1GB\nmax_connections = 7\n",
            "d/b.conf": "port = 3\n", "d/a.conf": "port = 2\n", "d/.c.conf": "port = 4\n",
            "data/postgresql.auto.conf": "max_connections = '9'\n",
        })  # fmt: skip

        def theirs(key):
            return output_of(server, "-C", key, "-D", home, cwd=home, **as_postgres())

        for key in ("port", "cluster_name", "max_connections"):
            assert ours(home / "postgresql.conf", key) == theirs(key)
        assert ours(home / "postgresql.conf", "work_mem", unit="KB") == int(theirs("work_mem"))
        assert ours(home / "postgresql.conf", "shared_buffers", unit="KB") == 8 * int(theirs("shared_buffers"))


def test_the_units_of_postgresqls_parameters(postgresql):
    from intake_audit.formats.postgresql import PARAMETER_UNITS

    sizes = {"B": 1, "kB": 1024, "8kB": 8192, "MB": 2**20, "ms": 0.001, "s": 1, "min": 60}
    theirs = dict(
        line.split("|") for line in postgresql.sql("select name, unit from pg_settings where unit <> ''").splitlines()
    )
    known = theirs.keys() & PARAMETER_UNITS.keys()
    assert len(known) > 50
    assert {name: float(PARAMETER_UNITS[name].size) for name in known} == {name: sizes[theirs[name]] for name in known}


def test_mariadb(tmp_path):
    server = program("mariadbd", "mariadb-server")
    write(tmp_path, {
        "my.cnf": f"[client]\nport = 1\n[mysqld]\nmax_connections = 5\nsort-buffer-size = 1M # note\n"
        f"!includedir {tmp_path}/d\n[server]\nloose-wait-timeout = 77\nreport_host = 'a#b'\n"
        "skip-name-resolve\nlocal-infile\nskip-local-infile\nport = 3307\n",
        "d/b.cnf": "[mariadb]\nmax-connections = 61\n", "d/a.cnf": "[mysqld]\nmax_connections = 60\n",
        "d/c.off": "[mysqld]\nmax_connections = 2\n",
    })  # fmt: skip
    defaults = f"--defaults-file={tmp_path}/my.cnf"
    assert re.findall(r"max.connections=(\d+)", output_of(server, defaults, "--print-defaults")) == ["5", "60", "61"]
    table = output_of(server, defaults, f"--datadir={tmp_path}", "--help", "--verbose").partition("\n-----")[2]
    theirs = dict(re.findall(r"(?m)^(\S+) +(.*)$", table))
    for key in ("port", "max-connections", "wait-timeout", "report-host"):
        assert ours(tmp_path / "my.cnf", f"mysqld.{key}") == theirs[key]
    for key in ("skip-name-resolve", "local-infile"):
        assert ours(tmp_path / "my.cnf", f"mysqld.{key}", type="boolean") == (theirs[key] == "TRUE")
    assert ours(tmp_path / "my.cnf", "mysqld.sort_buffer_size", unit="bytes") == int(theirs["sort-buffer-size"])


def test_redis(tmp_path):
    server, client, port = program("redis-server", "redis-server"), program("redis-cli", "redis-server"), free_port()
    write(tmp_path, {
        "redis.conf": f"bind 127.0.0.1\nport {port}\ndir {tmp_path}\nmaxmemory 1gb\nsave 1 1\nsave \"\"\nsave 900 1\n"
        f'SAVE 60 99\ninclude {tmp_path}/more\nslave-priority 7\ndbfilename "a b\\x41.rdb"\n',
        "more": "maxmemory 3g\n",
    })  # fmt: skip

    def theirs(key):
        return output_of(client, "-p", port, "config", "get", key).partition("\n")[2]

    with serving([server, tmp_path / "redis.conf"], lambda: theirs("port")):
        assert ours(tmp_path / "redis.conf", "maxmemory", unit="bytes") == int(theirs("maxmemory"))
        for key in ("save", "replica-priority", "dbfilename"):
            assert " ".join(ours(tmp_path / "redis.conf", key, kind="set")) == theirs(key)


def test_nginx(tmp_path):
    server = program("nginx", "nginx")
    write(tmp_path, {
        "nginx.conf": f"pid {tmp_path}/pid; events {{}} http {{ access_log off; include on/*.conf; }}",
        "on/a.conf": f"server {{ listen unix:{tmp_path}/a; server_name 'a.test' a#b; # server_name c;\n"
        "include inner; }",
        "inner": "root /srv;", "on/.hidden.conf": "server { server_name hidden; }",
        "on/b.off": "server { server_name off; }",
    })  # fmt: skip
    dump = output_of(server, "-T", "-e", "stderr", "-p", tmp_path, "-c", tmp_path / "nginx.conf")
    assert re.findall(f"# configuration file {tmp_path}/(.*):", dump) == ["nginx.conf", "on/a.conf", "inner"]
    assert ours(tmp_path / "nginx.conf", "http.server.server_name") == "a.test a#b"
    assert ours(tmp_path / "nginx.conf", "http.server.root") == "/srv"
