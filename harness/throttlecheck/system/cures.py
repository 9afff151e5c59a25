"""How to install what is missing, on this system."""

import platform
import sys
from contextlib import suppress

_COMMANDS = {
    "debian": {
        "npm": "apt-get install npm",
        "skia": "apt-get install libegl1 libgl1",
        "chromium": "apt-get install chromium",
    },
    "fedora": {
        "npm": "dnf install npm",
        "skia": "dnf install libglvnd-egl libglvnd-glx",
        "chromium": "dnf install chromium",
    },
    "arch": {
        "npm": "pacman -S npm",
        "skia": "pacman -S libglvnd",
        "chromium": "pacman -S chromium",
    },
    "suse": {
        "npm": "zypper install npm",
        "skia": "zypper install libglvnd",
        "chromium": "zypper install chromium",
    },
    "darwin": {"npm": "brew install node"},
    "win32": {"npm": "winget install OpenJS.NodeJS.LTS"},
}
_ANYWHERE = {
    "npm": "install Node.js, which brings npm",
    "skia": "install skia-python again, and on Linux the libraries libEGL and libGL",
    "chromium": "run `python -m playwright install chromium`",
}


def _systems() -> list[str]:
    with suppress(OSError):
        described = platform.freedesktop_os_release()
        return [described["ID"], *described.get("ID_LIKE", "").split()]
    return [sys.platform]


def cure_for(missing: str) -> str:
    commands = (_COMMANDS.get(system, {}).get(missing) for system in _systems())
    command = next(filter(None, commands), None)
    return f"run `{command}`" if command else _ANYWHERE[missing]
