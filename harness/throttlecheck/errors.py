"""Failures that a user can act on. Each message is one line: the cause, then the cure."""


class ThrottleCheckError(Exception):
    """A file, a call or the machine is unusable. The command line exits with status 2."""


class ProjectError(ThrottleCheckError):
    """A file is not a project that can be run."""


class LimitError(ProjectError):
    """A project is past one of the limits in `limits.py`."""


class OverrunError(LimitError):
    """A project took more time or memory than the call allowed."""


class SettingsError(ThrottleCheckError, ValueError):
    """An option or an input script is wrong."""


class GameOverError(ThrottleCheckError):
    """A run was stepped again after Ctrl-C, a limit or an error had cut a step short."""

    def __str__(self) -> str:
        return "this game is over, since an earlier step was cut short; start a new one"


class SetupError(ThrottleCheckError):
    """The machine lacks something, so no other project would fare better."""


class EditorError(ThrottleCheckError):
    """The editor refused a project or crashed on it, and would do so again."""


class BrowserError(ThrottleCheckError):
    """The browser died. That says nothing about the project, and another try may work."""


class HookError(SetupError):
    """Our instrumentation no longer fits a release. The command line exits with status 3."""

    def __init__(self, release: str, hook: str) -> None:
        super().__init__(release, hook)
        self.release = release
        self.hook = hook

    def __str__(self) -> str:
        return f"the hook on {self.hook} does not fit Scratch {self.release}; use another release"
