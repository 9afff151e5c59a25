"""The editor's bundles: fetched on first use, and kept in the user's cache."""

import hashlib
import io
import zipfile
from pathlib import Path, PurePosixPath

from throttlecheck.editor.pins import Package
from throttlecheck.errors import SetupError
from throttlecheck.files import cache_folder, write_whole
from throttlecheck.npm import fetch_package, read_member

_CODE_CHUNKS = "chunks"
_LARGEST_PICTURE = 40_000
"""The GUI's icons are smaller than this. Its tutorials, most of its size, are not."""


def script_name(package: Package) -> str:
    return PurePosixPath(package.script).name


def bundle_files(package: Package) -> dict[str, bytes]:
    """The package's script and what it loads, by their paths from the script's folder."""
    with zipfile.ZipFile(io.BytesIO(_cached(package))) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    if package.file:
        try:
            files[script_name(package)] = Path(package.file).read_bytes()
        except OSError as error:
            raise SetupError(
                f"cannot read {package.file}, which a pin names: {error.strerror}"
            ) from error
    return files


def _cached(package: Package) -> bytes:
    """A cached copy is named after its own hash, so damage is noticed."""
    pin = hashlib.sha256(f"{package.integrity} {package.script}".encode()).hexdigest()
    folder = cache_folder("bundles", pin[:24])
    for cached in folder.glob("*.zip"):
        content = cached.read_bytes()
        if cached == _path_for(folder, content):
            return content
    content = _fetched(package)
    write_whole(_path_for(folder, content), content)
    return content


def _path_for(folder: Path, content: bytes) -> Path:
    return folder / f"{hashlib.sha256(content).hexdigest()}.zip"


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
