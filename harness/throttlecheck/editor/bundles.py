"""The editor's bundles: fetched on first use, and kept in the user's cache."""

import io
import zipfile
from pathlib import Path, PurePosixPath

from throttlecheck.editor.pins import Package
from throttlecheck.errors import SetupError
from throttlecheck.system.cache import cached
from throttlecheck.system.npm import fetch_package, read_member

_CODE_CHUNKS = "chunks"
_LARGEST_PICTURE = 40_000
"""The GUI's icons are smaller than this. Its tutorials, most of its size, are not."""


def script_name(package: Package) -> str:
    return PurePosixPath(package.script).name


def bundle_files(package: Package) -> dict[str, bytes]:
    """The package's script and what it loads, by their paths from the script's folder."""
    files = {}
    if package.integrity:
        pin = f"{package.integrity} {package.script}".encode()
        content = cached("bundles", pin, lambda: _fetched(package))
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
    if package.file:
        try:
            files[script_name(package)] = Path(package.file).read_bytes()
            chunks = Path(package.file).with_name(_CODE_CHUNKS).glob("*.js")
            files |= {f"{_CODE_CHUNKS}/{each.name}": each.read_bytes() for each in chunks}
        except OSError as error:
            raise SetupError(
                f"cannot read {package.file}, which a pin names: {error.strerror}"
            ) from error
    return files


def _fetched(package: Package) -> bytes:
    top = PurePosixPath("package", package.script).parent
    file = io.BytesIO()
    with fetch_package(*package[:3]) as source, zipfile.ZipFile(file, "w") as kept:
        kept.writestr(zipfile.ZipInfo(script_name(package)), read_member(source, package.script))
        for member in source:
            path = PurePosixPath(member.name)
            is_code = path.parent == top / _CODE_CHUNKS and path.suffix == ".js"
            is_picture = path.is_relative_to(top / "static") and member.size < _LARGEST_PICTURE
            if (is_code or is_picture) and (content := source.extractfile(member)):
                kept.writestr(zipfile.ZipInfo(str(path.relative_to(top))), content.read())
    return file.getvalue()
