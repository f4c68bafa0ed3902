"""What the machine runs on. In a container, its limits count, and not the host's hardware."""

import re
from collections.abc import Sequence
from fractions import Fraction

from intake_audit.measure.steps.stream import Bytes, InUnit
from intake_audit.model.places import Place
from intake_audit.packs.ready import NAME, NUMBER, RUNNING, Need, Ready, about, source
from intake_audit.packs.view import View, absent, names, unreadable
from intake_audit.sites.site import not_collected

_CGROUP = "sys/fs/cgroup"
_MARKS = {".dockerenv": "docker", "run/.containerenv": "podman", "run/secrets/kubernetes.io": "kubernetes"}
_IN_CGROUP_PATH = {"kubepods": "kubernetes", "docker": "docker", "libpod": "podman", "lxc": "lxc"}
_IN_MOUNTS = {r"^lxcfs /proc/": "lxc", r"^\S+ / overlay .*/(?:containerd|docker|containers)/": "container"}
CONTAINER: Need = (names(*_MARKS), "run/systemd/container", "proc/1/cgroup", "proc/mounts")
_DMI = [f"sys/class/dmi/id/{name}" for name in ("sys_vendor", "product_name", "bios_vendor")]
_CLOCKS = "sys/devices/system/clocksource/clocksource0/available_clocksource"
HYPERVISOR: Need = (_DMI, "proc/cpuinfo", "sys/hypervisor/type", _CLOCKS, "proc/xen/capabilities")
# Xen comes first, since it calls its machines by their cloud's name too.
_HYPERVISORS = {
    "xen": r"\bxen\b",
    "vmware": "vmware",
    "virtualbox": "virtualbox|innotek",
    "hyper-v": r"microsoft corporation\svirtual machine|hyperv_",
    "parallels": "parallels",
    "kvm": "kvm|qemu|bochs|amazon ec2|google compute engine|openstack|nutanix|ovirt|rhev",
}
# Unlike these, which sell machines too, the others' names show a guest even where the processor's flag is hidden.
_ALSO_HARDWARE = re.compile("amazon ec2|google|nutanix|openstack")
_CRASH_KERNEL = "sys/kernel/kexec_crash_size"
# The files of cgroup v2, and then those of v1.
_CPU_QUOTA = (f"{_CGROUP}/cpu.max", f"{_CGROUP}/cpu/cpu.cfs_quota_us", f"{_CGROUP}/cpu/cpu.cfs_period_us")
_CPU_SET = (f"{_CGROUP}/cpuset.cpus.effective", f"{_CGROUP}/cpuset/cpuset.cpus")
_MEMORY = (f"{_CGROUP}/memory.max", f"{_CGROUP}/memory/memory.limit_in_bytes")
_SWAP = (f"{_CGROUP}/memory.swap.max", f"{_CGROUP}/memory/memory.memsw.limit_in_bytes")


def _if_shown(view: View, path: str) -> str:
    return view.text(path) if view.shows(path) else ""


def container(view: View) -> str | None:
    for path, name in reversed(_MARKS.items()):
        if view.shows(path):
            view.places.append(Place(path))
            return name
    if manager := _if_shown(view, "run/systemd/container"):
        return manager.partition("-")[0]
    groups = view.replies.configs.content("proc/1/cgroup").decode() if view.shows("proc/1/cgroup") else ""
    named = next((name for word, name in _IN_CGROUP_PATH.items() if f"/{word}" in groups), None)
    if named := named or view.replies.site.container:
        return named
    mounts = _if_shown(view.aside(), "proc/mounts")
    if view.replies.site.is_partial and re.search(r"(?m)^\S+ / overlay ", mounts):
        raise not_collected("which container this is, or its limits", "sos does not collect them")
    named = next((name for sign, name in _IN_MOUNTS.items() if re.search(sign, mounts, re.MULTILINE)), None)
    view.places += [Place("proc/mounts")] if named else []
    return named


def is_host(view: View) -> bool:
    """A sosreport leaves out the marks of a container, so it must show a mount that only a booted machine has."""
    if container(view.aside()):
        return False
    if view.replies.site.is_partial and "binfmt_misc autofs" not in _if_shown(view.aside(), "proc/mounts"):
        raise not_collected("whether this is a container", "sos does not collect that")
    return True


def _hypervisor_in(signs: str) -> str | None:
    return next((name for name, pattern in _HYPERVISORS.items() if re.search(pattern, signs)), None)


def hypervisor(view: View) -> str:
    """Its name, or else physical. Where only the processor shows that there is one, it is just virtual."""
    firmware = "\n".join(_if_shown(view, path) for path in _DMI).lower()
    flags = re.search(r"(?m)^flags\s*:(.*)", _if_shown(view.aside(), "proc/cpuinfo"))
    signs = firmware + " ".join(_if_shown(view.aside(), path) for path in ("sys/hypervisor/type", _CLOCKS))
    by_firmware = _hypervisor_in(firmware)  # KVM may offer Hyper-V's clock, so the firmware comes first.
    named = "xen" if _hypervisor_in(signs) == "xen" else by_firmware or _hypervisor_in(signs)
    with view.if_collected():
        if named == "xen" and not by_firmware and "control_d" in "".join(view.lines("proc/xen/capabilities")):
            return "physical"  # Xen's own host.
    is_guest = (flags and "hypervisor" in flags[1].split()) or (by_firmware and not _ALSO_HARDWARE.search(firmware))
    if named and ".metal" not in firmware and (is_guest or not flags or named == "xen"):
        return named
    if is_guest:
        view.places.append(Place("proc/cpuinfo"))
        return "virtual"
    if flags and firmware.strip():
        return "physical"
    raise absent("This needs sys/class/dmi/id/sys_vendor, and the flags of an x86 processor in proc/cpuinfo.")


def _limit(view: View, paths: Sequence[str]) -> str | None:
    """A host has no such limit. A container must show its own, even where that is none."""
    if path := next((path for path in paths if view.shows(path)), None):
        return view.text(path)
    if container(view.aside()):
        raise absent(f"This is a container, and its limit is not known without {paths[0]}.")
    return None


def _cpus_in(ranges: str) -> int:
    return sum(int(high or low) - int(low) + 1 for low, high in re.findall(r"(\d+)(?:-(\d+))?", ranges))


@source(RUNNING, "proc/cpuinfo", _CPU_QUOTA, _CPU_SET, CONTAINER)
def _cpu_count(view: View) -> InUnit:
    counts = [Fraction(len(re.findall(r"(?m)^processor\s*:?\s*\d+", view.text("proc/cpuinfo"))))]
    if not counts[0]:
        raise unreadable("proc/cpuinfo", "its processors")
    quota, *period = (_limit(view, _CPU_QUOTA[:2]) or "max").split()
    if quota.isdigit():
        counts.append(Fraction(int(quota), int(period[0] if period else view.text(_CPU_QUOTA[2]))))
    if container(view.aside()):
        counts += [Fraction(cpus) for path in _CPU_SET if (cpus := _cpus_in(_if_shown(view, path)))]
    return InUnit(min(counts))


def _meminfo(view: View, name: str) -> int:
    found = re.search(rf"(?m)^{name}:\s*(\d+) kB", view.text("proc/meminfo"))
    if not found:
        raise unreadable("proc/meminfo", name)
    return int(found[1]) * 1024


def _within(total: int, limit: str | None) -> int:
    return min(total, int(limit)) if limit and limit.isdigit() else total


@source(RUNNING, "proc/meminfo", _MEMORY, CONTAINER, _CRASH_KERNEL)
def _memory(view: View) -> Bytes:
    """What is set aside for a crash kernel is a tenth of a small machine, and MemTotal leaves it out."""
    total = _meminfo(view, "MemTotal")
    with view.if_collected():
        if view.shows(_CRASH_KERNEL) and not container(view.aside()):
            total += sum(map(int, view.aside().lines(_CRASH_KERNEL)))
    return Bytes(_within(total, _limit(view, _MEMORY)))


@source(RUNNING, "proc/meminfo", _SWAP, _MEMORY, CONTAINER)
def _swap(view: View) -> Bytes:
    total = _meminfo(view, "SwapTotal")
    limit = _limit(view, _SWAP) if total else None
    if limit and limit.isdigit() and not view.shows(_SWAP[0]) and int(limit) < 2**62:  # In v1, it is with the memory.
        limit = str(int(limit) - int(view.text(_MEMORY[1])))
    return Bytes(_within(total, limit))


@source(RUNNING, CONTAINER, HYPERVISOR)
def _virtualization(view: View) -> str | None:
    return hypervisor(view) if is_host(view) else container(view)


FIELDS = [
    Ready("cpu_count", NUMBER, [_cpu_count]),
    Ready("memory", about(10, "GB"), [_memory]),
    Ready("swap", about(10, "GB"), [_swap]),
    Ready("virtualization", NAME, [_virtualization]),
]
