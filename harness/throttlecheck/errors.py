"""Failures that a user can act on. Each message is one line: the cause, then the cure."""


class ThrottleCheckError(Exception):
    """A file, a call or the machine is unusable. The command line exits with status 2."""


class ProjectError(ThrottleCheckError):
    """A file is not a project that can be run."""


class LimitError(ProjectError):
    """A project is past one of the limits in `limits.py`."""


class SettingsError(ThrottleCheckError):
    """An option or an input script is wrong."""


class SetupError(ThrottleCheckError):
    """The machine lacks something, so no other project would fare better."""


class EditorError(ThrottleCheckError):
    """The editor refused a project or crashed on it."""
