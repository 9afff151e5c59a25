"""The one place where a faster back end plugs into a run. `jit/heat.py` has the real one."""


class Accelerator:
    """This one leaves everything to Python. None may change what a run does."""

    def before_frame(self) -> None:
        """The frame's inputs have been delivered, and its first round is next."""

    def defined(self, name: str) -> None:
        """The run's namespace has just got that function."""

    def worked(self, passes: int) -> None:
        """Loops have made about so many passes, in warp mode or in a long frame. No script is
        running."""

    def skipped(self, segment: int, count: int) -> None:
        """The segment counts as run so many more times, which took no time."""

    def segment_counts(self) -> list[int]:
        """How often each segment has run outside Python."""
        return []
