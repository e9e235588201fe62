"""Describes the machine, without which the figures cannot be compared with anyone else's."""

import os
import platform
import re
from pathlib import Path

from processes import output_of


def describe(scratch: Path) -> str:
    model = re.search(r"^model name\s*: (.+)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    processor = model[1] if model else platform.machine()
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    file_system = output_of(["df", "--output=fstype", scratch], timeout=10).split()[-1]
    return (
        f"{len(os.sched_getaffinity(0))} cores of {processor}, {memory:.0f} GiB, {file_system}, "
        f"{platform.freedesktop_os_release()['PRETTY_NAME']}.\n"
        f"Servers and their load share those cores, over loopback. "
        f"Load average at the start: {os.getloadavg()[0]:.2f}."
    )
