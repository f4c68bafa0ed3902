"""Small sites on which the obvious reading gives a wrong fact, or none where it could be known."""

from tests.driving import Link
from tests.packs.copies import INSTALLABLE, UNITS, WANTS, cpus, dpkg

APT = {"etc/apt/apt.conf.d/10none": "", f"{WANTS}/cron.service": Link("x")}
SERVER = {"etc/my.cnf": "[mysqld]\nport=3307\n"}
QUALITY = {"etc/pam.d/system-auth": "password requisite pam_pwquality.so\n"}


def release(name, version):
    return {"etc/os-release": f'ID={name}\nVERSION_ID="{version}"\n'}


TRAPS = {
    "a kernel option wins over SELinux's file": (
        {"etc/selinux/config": "SELINUX=enforcing\n", "etc/default/grub": 'GRUB_CMDLINE_LINUX="quiet selinux=0"\n'},
        {"linux_selinux": "disabled"}),
    "a GRUB drop-in": (
        {"etc/default/grub": 'GRUB_CMDLINE_LINUX="transparent_hugepage=never"\n',
         "etc/default/grub.d/9.cfg": 'GRUB_CMDLINE_LINUX="$GRUB_CMDLINE_LINUX transparent_hugepage=madvise"\n'},
        {"linux_transparent_hugepages": "madvise"}),
    "firewalld trusts everything": (
        {f"{WANTS}/firewalld.service": Link("x"), "etc/firewalld/firewalld.conf": "DefaultZone=trusted\n"},
        {"linux_firewall": "!not_found"}),
    "ufw accepts everything": (
        {"etc/ufw/ufw.conf": "ENABLED=yes\n", "etc/default/ufw": 'DEFAULT_INPUT_POLICY="ACCEPT"\n'},
        {"linux_firewall": "!not_found"}),
    "nftables behind an include": (
        {f"{WANTS}/nftables.service": Link("x"), "etc/nftables.conf": 'include "/etc/nftables/*.nft"\n',
         "etc/nftables/a.nft": "table inet f {\nchain in {\ntype filter hook input priority 0; policy drop;\n}\n}\n"},
        {"linux_firewall": True}),
    "a job that only downloads updates": (
        {**APT, "etc/cron.d/a": "0 3 * * * root apt-get -y --download-only upgrade\n"}, {"linux_auto_updates": False}),
    "a job whose script installs updates": (
        {**APT, "etc/cron.d/a": "0 3 * * * root /opt/night.sh\n", "opt/night.sh": "#!/bin/sh\napt-get -y upgrade\n"},
        {"linux_auto_updates": True}),
    "a job that only deletes old backups": (
        {"etc/cron.d/a": "0 * * * * root find /backup -mtime +7 -delete\n0 2 * * * root pg_dump shop\n"},
        {"backup_schedule": 24}),
    "memory that is set aside for a crash kernel": (
        {"proc/meminfo": "MemTotal: 1835008 kB\n", "sys/kernel/kexec_crash_size": f"{2**28}\n"}, {"linux_memory": 2}),
    "LXC, shown by its file system alone": (
        {"proc/mounts": "lxcfs /proc/cpuinfo fuse.lxcfs rw 0 0\n", "proc/cpuinfo": cpus(2)},
        {"linux_virtualization": "lxc"}),
    "Debian 13 does not read sysctl.conf": (
        {**release("debian", 13), "etc/sysctl.conf": "vm.swappiness=5\n", "etc/sysctl.d/a.conf": "vm.swappiness=9\n"},
        {"linux_sysctl key=vm.swappiness": "9"}),
    "credits shorten a password": (
        {**release("rocky", 9), **QUALITY, "etc/security/pwquality.conf": "minlen = 14\ndcredit = 2\n"},
        {"linux_password_min_length": "!ambiguous"}),
    "the stock password length": ({**release("rocky", 9), **QUALITY}, {"linux_password_min_length": 8}),
    "login.defs under /usr/etc": (
        {"usr/etc/login.defs": "PASS_MAX_DAYS 99999\n", "etc/login.defs.d/a.defs": "PASS_MAX_DAYS 60\n"},
        {"linux_password_max_age": 60}),
    "sshd is started with a port": (
        {"etc/ssh/sshd_config": "Port 22\n",
         "etc/systemd/system/ssh.service.d/a.conf": "[Service]\nExecStart=\nExecStart=/usr/sbin/sshd -D -p 2200\n"},
        {"sshd_ports": "!ambiguous"}),
    "an older sshd has two keywords": (
        {**release("centos", 7), "etc/pam.d/sshd": "auth substack password-auth\n",
         "etc/ssh/sshd_config": "KbdInteractiveAuthentication no\nPasswordAuthentication no\nUsePAM yes\n"},
        {"sshd_password_login": True}),
    "a timer starts the service": (
        {f"{UNITS}/report.service": INSTALLABLE, "etc/systemd/system/timers.target.wants/report.timer": Link("x")},
        {"service_enabled unit=report": "!ambiguous"}),
    "the distribution enables the service": (
        {f"{UNITS}/dbus.service": "", f"{UNITS}/multi-user.target.wants/dbus.service": Link("../dbus.service")},
        {"service_enabled unit=dbus": True}),
    "a link that a removed package left": (
        {f"{UNITS}/cron.service": INSTALLABLE, f"{WANTS}/chrony.service": Link(f"/{UNITS}/chrony.service")},
        {"linux_time_sync": "!not_found"}),
    "a container has its host's clock": (
        {".dockerenv": "", f"{WANTS}/chronyd.service": Link("x")}, {"linux_time_sync": "!ambiguous"}),
    "the php.ini of a removed PHP": (
        {"var/lib/dpkg/status": dpkg(php8__2_fpm="8.2.7-1", php7__4_fpm=None),
         "etc/php/7.4/fpm/php.ini": "memory_limit=64M", "etc/php/8.2/fpm/php.ini": "memory_limit=512M"},
        {"php_setting name=memory_limit": "512M"}),
    "a package that went back a version": (
        {"var/lib/dpkg/status": dpkg(git="1:2.40+really2.39.1-1")}, {"software_version name=git": "2.39.1"}),
    "the defaults of MySQL 8": (
        {**SERVER, "var/lib/dpkg/status": dpkg(mysql_server_8__0="8.0.36-1")},
        {"mysql_binary_log": True, "mysql_buffer_pool_size": 128}),
    "the defaults of MariaDB": (
        {**SERVER, "var/lib/dpkg/status": dpkg(mariadb_server="1:10.11.6-1")}, {"mysql_binary_log": False}),
    "no default without a package": (SERVER, {"mysql_binary_log": "!not_found"}),
    "two option files of one server": (
        {**SERVER, "etc/mysql/my.cnf": "[mysqld]\nmax_connections=77\n"},
        {"mysql_port": 3307, "mysql_max_connections": 77}),
    "the snapshots of Redis 7": (
        {"etc/redis/redis.conf": "port 6379\n", "var/lib/dpkg/status": dpkg(redis_server="5:7.0.15-1")},
        {"redis_persistence": True}),
    "PostgreSQL is started with an option": (
        {"var/lib/pgsql/data/postgresql.conf": "max_connections = 90\n",
         "etc/systemd/system/postgresql.service.d/a.conf": "[Service]\nEnvironment=PGPORT=5544\n"},
        {"postgresql_port": "!ambiguous", "postgresql_max_connections": 90}),
}  # fmt: skip
