"""Finds project.json and the assets in a file's bytes, whatever the file is called."""

import io
import re
import zipfile
import zlib
from pathlib import Path
from typing import Any

from throttlecheck import limits
from throttlecheck.errors import LimitError, ProjectError
from throttlecheck.project.documents import dump_document, parse_document
from throttlecheck.project.kinds import HEAD_BYTES, kind_of_file, not_a_project

ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError)
_AT_MOST_ONE_FOLDER = re.compile(r"(?:[^/]*/)?([^/]+)")


def read_file(path: Path) -> bytes:
    try:
        check_size(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise ProjectError(f"cannot read the file: {error.strerror}") from error


def check_size(size: int) -> None:
    if size > limits.ARCHIVE_BYTES:
        raise LimitError(f"the file is over {limits.ARCHIVE_BYTES >> 20} MiB")


class Archive:
    """A zip file, or a bare project.json with no assets."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        self.is_bare = not content.startswith(b"PK")
        self._members: dict[str, zipfile.ZipInfo] = {}
        if self.is_bare:
            return
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(content))
        except ZIP_DAMAGE as error:
            raise ProjectError(f"the archive is damaged ({error}); save it again") from error
        members = self._zip.infolist()
        if sum(member.file_size for member in members) > limits.UNPACKED_BYTES:
            raise LimitError(f"the archive unpacks to over {limits.UNPACKED_BYTES >> 20} MiB")
        # In the editor, a later member takes the place of an earlier one of the same name.
        self._by_path = {member.filename: member for member in members}
        for path, member in self._by_path.items():
            if match := _AT_MOST_ONE_FOLDER.fullmatch(path):
                self._members.setdefault(match[1], member)

    def project_json(self) -> bytes:
        content = self.content if self.is_bare else self.read("project.json")
        if content is None:
            raise not_a_project(kind_of_file(self.content[:HEAD_BYTES], self._members))
        return content

    def document(self) -> dict[str, Any]:
        """project.json as it was saved, for making a changed copy."""
        saved: dict[str, Any] = parse_document(self.project_json(), keeps_ints=True)
        return saved

    def read(self, name: str) -> bytes | None:
        member = self._members.get(name)
        try:
            return None if member is None else self._zip.read(member)
        except ZIP_DAMAGE as error:
            raise ProjectError(f"{name} in the archive is damaged ({error})") from error

    def with_document(self, document: dict[str, Any]) -> bytes:
        """The same file in all else."""
        replacement = dump_document(document)
        if self.is_bare:
            return replacement
        file = io.BytesIO()
        try:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as copy:
                for member in self._by_path.values():
                    is_replaced = member is self._members["project.json"]
                    content = replacement if is_replaced else self._zip.read(member)
                    copy.writestr(zipfile.ZipInfo(member.filename), content, zipfile.ZIP_DEFLATED)
        except ZIP_DAMAGE as error:
            raise ProjectError(f"the archive is damaged ({error}); save it again") from error
        return file.getvalue()
