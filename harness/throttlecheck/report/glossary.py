"""The terms that the pages use. Each is explained once, where it first appears."""

import re

_TERMS = {
    ("frame", r"frames?"): "one update of Scratch's screen. There are 30 in a second.",
    ("round", r"rounds?"): "one turn for every running script. A frame can hold many.",
    ("redraw", r"redraws?"): "what a visible change or a wait asks for. It ends the frame.",
    ("throttle", r"throttled?"): (
        "Scratch's rule that a frame ends once anything asks for a redraw. So a loop that draws "
        "nothing is slow while another sprite moves, and races when none does."
    ),
    ("budget", r"budget"): (
        "the most rounds that a frame may have. It stands for the computer's speed, and the knob "
        "of that name makes it four times as large."
    ),
    ("knob", r"knobs?"): "one setting that is changed for a second run. The blocks stay the same.",
    ("rate-sensitive", r"rate-sensitive"): "the outcome is different when the speed is changed.",
    ("order-sensitive", r"order-sensitive"): (
        "the outcome is different when the sprites' scripts start in another order. Scratch takes "
        "that order from the layers, which an edit or a remix can change."
    ),
    ("reconverged", r"reconverged"): "the two runs part, but they end the same.",
    ("inconclusive", r"inconclusive"): "the runs cannot tell whether the knob changes the end.",
    ("unmoved", r"unmoved"): "the two runs are the same throughout.",
    (
        "hidden",
        r"(?:^|(?<=under )|(?<=Under ))hidden",
    ): "the knob that hides the sprites that draw.",
    ("muted", r"mut(?:ed|ing)"): "the sprites that draw stay visible, but no longer end frames.",
    ("no-gate", r"no-gate"): "the knob under which only a wait ends a frame early.",
    (
        "paced",
        r"paced",
    ): "the knob that gives every frame just one round, as a slow computer might.",
    ("engine", r"engine"): "ThrottleCheck's own way of running a project, without a browser.",
    ("editor", r"editor"): "the real Scratch, running in a browser.",
    ("sensing", r"sensing"): "the answers to questions such as whether two sprites touch.",
    ("real clock", r"real clock"): "the editor at its own speed, as on a pupil's computer.",
    ("seed", r"seed"): "the number that fixes all random numbers, so that a run can be repeated.",
    ("profile", r"profile"): "a named set of settings for the run.",
    ("coverage", r"coverage"): "the share of a project's blocks that ran.",
    ("idle", r"idle"): "no script wanted another round.",
    ("unsupported", r"unsupported"): "it needs something that ThrottleCheck cannot run.",
}


class Glossary:
    """One for each page."""

    def __init__(self) -> None:
        self._left = dict(_TERMS)

    def __call__(self, text: str) -> list[tuple[str, str]]:
        """The terms that are new in `text`, and in their own explanations, with the meanings."""
        found = []
        while key := next((k for k in self._left if re.search(rf"\b{k[1]}\b", text, re.I)), None):
            found.append((key[0], meaning := self._left.pop(key)))
            text += f"\n{meaning}"
        return found
