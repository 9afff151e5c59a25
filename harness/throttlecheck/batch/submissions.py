"""Finds the projects among what people hand in: by content, in folders, and inside zip files."""

import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path, PurePath
from typing import BinaryIO, NamedTuple, NoReturn

from throttlecheck import limits
from throttlecheck.batch.manifest import MANIFEST, files_written
from throttlecheck.batch.strays import handed_in, is_teachers
from throttlecheck.errors import LimitError, ProjectError, SettingsError
from throttlecheck.project.archive import ZIP_DAMAGE, check_size, read_file
from throttlecheck.project.kinds import HEAD_BYTES, kind_of_file, not_a_project
from throttlecheck.recordings import is_recording
from throttlecheck.system.files import sha256
from throttlecheck.system.sorting import by_name

_SUFFIXES = (".sb3", ".sb2", ".sb")
_CLUTTER = ("__MACOSX", ".git", ".DS_Store", "Thumbs.db", "desktop.ini", MANIFEST)
_NAME_IS_UTF8 = 0x800


class Submission(NamedTuple):
    path: Path
    """For a project inside a zip file, it goes on past that file."""
    file: Path
    read: Callable[[], bytes]
    """Raises `ProjectError`."""
    is_project: bool = True
    """False for what a pupil handed in instead of one. Its error says what it is."""


def _is_clutter(name: str) -> bool:
    # macOS leaves a `._` twin of each file when it copies or zips a folder.
    return name in _CLUTTER or name.startswith("._")


def _refuse(error: ProjectError) -> NoReturn:
    raise error


def _refuse_as_stray(head: bytes, members: Sequence[str]) -> NoReturn:
    raise not_a_project(kind_of_file(head, members))


def _is_unzipped_project(head: bytes) -> bool:
    if not head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
        return head.startswith(b"ScratchV0")
    return b'"objName"' in head or (b'"targets"' in head and b'"isStage"' in head)


def _member_path(member: zipfile.ZipInfo) -> PurePath:
    name = member.filename
    if not member.flag_bits & _NAME_IS_UTF8:
        # macOS writes UTF-8 and does not say so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return PurePath(*name.replace("\\", "/").split("/"))


def _by_path(members: Sequence[zipfile.ZipInfo]) -> dict[PurePath, zipfile.ZipInfo]:
    """A name that is there twice gets a number. Within a project, the later one counts."""
    named = [(_member_path(each), each) for each in members if not each.is_dir()]
    taken, paths = {path for path, _ in named}, dict[PurePath, zipfile.ZipInfo]()
    for path, member in named:
        if path in paths and path.name and not _is_asset(path.name):
            numbered = (path.with_name(f"{path.stem} ({n}){path.suffix}") for n in count(2))
            taken.add(path := next(each for each in numbered if each not in taken))
        paths[path] = member
    return paths


def _read_member(open_zip: Callable[[], BinaryIO], member: zipfile.ZipInfo) -> bytes:
    check_size(member.file_size)
    try:
        with open_zip() as file, zipfile.ZipFile(file) as archive:
            return archive.read(member)
    except ZIP_DAMAGE as error:
        raise ProjectError(f"it cannot be taken out of its zip file ({error})") from error


def _zipped(files: Mapping[str, Callable[[], bytes]]) -> bytes:
    """A project that someone, or their browser, has unpacked into a folder."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, read in sorted(files.items()):
            archive.writestr(zipfile.ZipInfo(name), read())
            check_size(packed.tell())
    return packed.getvalue()


class Search:
    def __init__(
        self, paths: Sequence[Path], recordings: bool = False, inputs: Iterable[Path] = ()
    ) -> None:
        """A file that the call names is a submission even if it is no project. `inputs` are the
        call's other files, such as its rules, which no pupil handed in."""
        self._takes_recordings = recordings
        self._inputs = {each.resolve() for each in inputs}
        self.passed_over: list[Path] = []
        self._our_own: set[Path] = set()
        self._unpacked = 0
        self.submissions = [found for path in paths for found in self._named(path)]
        self.passed_over = [each for each in self.passed_over if each.resolve() not in self._inputs]

    def _named(self, path: Path) -> list[Submission]:
        if path.is_dir():
            found = list(self._in_folder(path, ()))
            others = [each for each in found if each.file not in self._our_own]
            # A folder with no projects but our own copies was named for their sake.
            if not any(each.is_project for each in others):
                others += (each for each in found if each.file in self._our_own and each.is_project)
            if rows := self._rows(path, others):
                return rows
            raise SettingsError(f"{path} holds no Scratch project")
        file = next(filter(Path.is_file, (path, *path.parents)), None)
        inside = self._in_file(file) if file else ()
        found = [each for each in inside if each.path.is_relative_to(path)]
        if not found and file in self.passed_over:
            self.passed_over.remove(file)
        if file == path and not any(each.is_project for each in found):
            found = []
        elif [each.path for each in found] == [path]:
            return found
        return self._rows(path, found) or [Submission(path, path, partial(read_file, path))]

    def _rows(self, root: Path, found: list[Submission]) -> list[Submission]:
        found = by_name(found, lambda each: str(each.path))
        projects = [each.path for each in found if each.is_project]
        strays = [each.path for each in found if not each.is_project]
        unknown = [each for each in strays if each.resolve() not in self._inputs]
        kept = {*projects, *handed_in(root, projects, unknown)}
        self.passed_over += (each for each in strays if each not in kept)
        return [each for each in found if each.path in kept]

    def _in_folder(self, folder: Path, above: tuple[Path, ...]) -> Iterator[Submission]:
        if folder.resolve() in above:
            return
        try:
            entries = [each for each in folder.iterdir() if not _is_clutter(each.name)]
        except OSError as error:
            refusal = ProjectError(f"cannot read the folder: {error.strerror}")
            yield Submission(folder, folder, partial(_refuse, refusal))
            return
        self._our_own.update(files_written(folder))
        assets = [each for each in entries if _is_asset(each.name)]
        if (folder / "project.json") in assets and len(assets) > 1:
            reads = {each.name: partial(read_file, each) for each in assets}
            yield Submission(folder, folder / "project.json", partial(_zipped, reads))
            entries = [each for each in entries if each not in assets]
        for entry in entries:
            if entry.is_dir():
                yield from self._in_folder(entry, (*above, folder.resolve()))
            else:
                yield from self._in_file(entry)

    def _in_file(self, path: Path) -> list[Submission]:
        whole = Submission(path, path, partial(read_file, path))
        if path.exists() and not path.is_file():
            found = []
        else:
            self._unpacked = 0
            found = self._by_content(whole, lambda: path.open("rb"), depth=0)
        if not found and path not in self._our_own:
            self.passed_over.append(path)
        return found

    def _by_content(
        self, whole: Submission, open_it: Callable[[], BinaryIO], depth: int
    ) -> list[Submission]:
        """What cannot be read may be someone's project, so it is found, and gets its error."""
        try:
            with open_it() as file:
                head = file.read(HEAD_BYTES)
                if is_recording(head):
                    return [whole] if self._takes_recordings else []
                members = zipfile.ZipFile(file).infolist() if head.startswith(b"PK") else []
        except (ProjectError, *ZIP_DAMAGE):
            return [whole]
        paths = _by_path(members)
        if PurePath("project.json") in paths or _is_unzipped_project(head):
            return [whole]
        found = self._in_zip(whole, open_it, paths, depth + 1) if paths else []
        if any(each.is_project for each in found):
            return found
        if whole.path.suffix.lower() in _SUFFIXES:
            return [whole]
        if is_teachers(whole.path, head):
            return []
        refuse = partial(_refuse_as_stray, head, [each.filename for each in members])
        return [whole._replace(read=refuse, is_project=False)]

    def _in_zip(
        self,
        whole: Submission,
        open_zip: Callable[[], BinaryIO],
        members: dict[PurePath, zipfile.ZipInfo],
        depth: int,
    ) -> list[Submission]:
        self._unpacked += sum(member.file_size for member in members.values())
        if depth > limits.ZIPS_INSIDE_ZIPS or self._unpacked > limits.CLASS_ZIP_BYTES:
            most = f"{limits.ZIPS_INSIDE_ZIPS} deep or {limits.CLASS_ZIP_BYTES >> 30} GiB"
            refusal = LimitError(f"its zip files go over {most}; unpack it first")
            return [whole._replace(read=partial(_refuse, refusal))]
        reads = {
            path: partial(_read_member, open_zip, members[path])
            for path in members
            if not any(map(_is_clutter, path.parts))
        }
        found, others = [], []
        for folder in [path.parent for path in reads if path.name == "project.json"]:
            own = [path for path in reads if path.parent == folder and _is_asset(path.name)]
            read = partial(_zipped, {path.name: reads.pop(path) for path in own})
            found.append(Submission(whole.path / folder, whole.file, read))
        for path, read in reads.items():
            member = Submission(whole.path / path, whole.file, read)
            inside = self._by_content(member, partial(_opened, read), depth)
            found += inside
            if not inside:
                others.append(member.path)
        if len(found) == 1 and not reads and len(found[0].path.parts) == len(whole.path.parts) + 1:
            # The editor opens a project that is zipped with its folder.
            return [whole]
        self.passed_over += others if any(each.is_project for each in found) else ()
        return found


def _opened(read: Callable[[], bytes]) -> BinaryIO:
    return io.BytesIO(read())


def _is_asset(name: str) -> bool:
    """Scratch 3 names its assets by their MD5, and Scratch 2 by number."""
    return re.fullmatch(r"project\.json|(\d+|[0-9a-f]{32})\.(?!sb|zip)\w+", name) is not None


def sample(submissions: Sequence[Submission], size: int) -> list[Submission]:
    """A hash is as good as a random draw. It gives the same sample under any names, and a larger
    sample holds each smaller one."""
    hashes: dict[int, str] = {}
    for at, each in enumerate(submissions):
        with suppress(ProjectError):
            hashes[at] = sha256(each.read())
    chosen = set(sorted(set(hashes.values()))[:size])
    return [each for at, each in enumerate(submissions) if hashes.get(at) in chosen]
