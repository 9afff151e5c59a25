"""The one place where a runner is chosen."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from throttlecheck.editor.browser import Editor
    from throttlecheck.editor.pins import Release
    from throttlecheck.runners.protocol import Runner


def runner_for(editor: Editor | None) -> Runner:
    if editor is None:
        from throttlecheck.runners.engine import ENGINE

        return ENGINE
    from throttlecheck.runners.editor import EditorRunner

    return EditorRunner(editor)


class EditorChoice(NamedTuple):
    """Names an editor, in a form that can be sent to a worker."""

    release: Release
    gui: bool = False
    headed: bool = False

    @staticmethod
    def of(release: str | None = None, gui: bool = False, headed: bool = False) -> EditorChoice:
        from throttlecheck.editor.pins import pinned_release

        return EditorChoice(pinned_release(release, gui), gui, headed)

    def shared(self) -> Editor:
        from throttlecheck.editor.browser import shared_editor

        return shared_editor(*self)

    def reference(self) -> EditorChoice:
        """The release of ours that this one is held to."""
        from throttlecheck.editor.pins import shipped_release

        return EditorChoice(shipped_release(self.release.version))

    def local_builds(self) -> list[Path]:
        packages = *self.release.packages, self.release.audio, self.release.gui
        return [Path(each.file) for each in packages if each and each.file]
