"""The options that GRUB gives the kernel."""

from intake_audit.formats.document import Placed, placed
from intake_audit.linux.release import assignments
from intake_audit.ready.view import View

BOOT_OPTIONS = ("etc/default/grub", "etc/default/grub.d/*.cfg")


def boot_options(view: View) -> dict[str, Placed]:
    """The kernel's options for the next boot, from lines such as `GRUB_CMDLINE_LINUX="quiet selinux=0"`."""
    lines = list(view.lines(BOOT_OPTIONS[0]))
    with view.if_collected():
        lines += list(view.lines(BOOT_OPTIONS[1]))
    variables: dict[str, list[Placed]] = {"GRUB_CMDLINE_LINUX": [], "GRUB_CMDLINE_LINUX_DEFAULT": []}
    for line in lines:
        for name, value in assignments([line]).items():
            words = []
            for word in value.split():
                words += variables.get(word.strip("${}"), []) if word[0] == "$" else [placed(word, value.place)]
            variables[name] = words
    options = [*variables["GRUB_CMDLINE_LINUX"], *variables["GRUB_CMDLINE_LINUX_DEFAULT"]]
    return {option.partition("=")[0]: placed(option.partition("=")[2], option.place) for option in options}
