"""How to install what is missing, on this system."""

import sys
from contextlib import suppress

from throttlecheck.errors import SetupError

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
    "win32": {
        "npm": "winget install OpenJS.NodeJS.LTS",
        "chromium": "winget install Google.Chrome",
    },
}
_ANYWHERE = {
    "npm": "install Node.js, which brings npm",
    "skia": "install skia-python again, and on Linux the libraries libEGL and libGL",
    "chromium": "run `python -m playwright install chromium`",
    "library": "install ThrottleCheck again",
}
_REDISTRIBUTABLE = (
    "if MSVCP140.dll is missing, install the Visual C++ Redistributable with "
    "`winget install Microsoft.VCRedist.2015+.x64`"
)
"""Python brings the C runtime but not that of C++. Windows does not say which DLL it lacks."""


def _systems() -> list[str]:
    import platform

    with suppress(OSError):
        described = platform.freedesktop_os_release()
        return [described["ID"], *described.get("ID_LIKE", "").split()]
    return [sys.platform]


def cure_for(missing: str) -> str:
    if missing in ("skia", "library") and _systems() == ["win32"]:
        return _REDISTRIBUTABLE
    commands = (_COMMANDS.get(system, {}).get(missing) for system in _systems())
    command = next(filter(None, commands), None)
    return f"run `{command}`" if command else _ANYWHERE[missing]


def unloadable(error: ImportError) -> SetupError:
    """Libraries are imported as they are needed, so this can come in the middle of a project."""
    return SetupError(f"a library cannot load ({error}); {cure_for('library')}")
