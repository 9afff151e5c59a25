"""Searches for one input on which two projects part, and explains it by further runs."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from throttlecheck.comparing.candidates import Candidates
from throttlecheck.comparing.edits import Edit
from throttlecheck.comparing.observing import Difference
from throttlecheck.comparing.pair import Pair
from throttlecheck.comparing.renaming import Rename
from throttlecheck.compiler.opcodes import DEFINITION, HATS
from throttlecheck.errors import LimitError, SettingsError
from throttlecheck.inputs import SeededScript, to_json
from throttlecheck.project.model import Block
from throttlecheck.runners.engine import ENGINE
from throttlecheck.runners.protocol import Runner
from throttlecheck.runners.summary import CAVEATS, Summary
from throttlecheck.searching.goals import BlockKey

_MOST_TRIES = 64
_WORK_TO_SHORTEN, _WORK_TO_BLAME = 1_000_000, 6_000_000
_UNOBSERVED = ("music_", "text2speech_", "videoSensing_", "sound_stopallsounds", "sensing_askand")
"""A frame does not hold all that these show or play."""


class Parting(NamedTuple):
    script: SeededScript
    difference: Difference
    with_same_picks: Difference | None
    """The first that is left when no script's draws can shift another's."""

    @property
    def cause(self) -> str:
        return "edit" if self.with_same_picks else "chance"


@dataclass(frozen=True)
class CompareResult:
    """Names are OLD's. `docs/compare.md` says what each field means."""

    observe: str
    edits: list[Edit]
    renames: list[Rename]
    unrun: list[Edit]
    """The edits that have blocks which never ran, each with only those."""
    plays: int
    old: Summary
    new: Summary
    input: SeededScript | None = None
    difference: Difference | None = None
    cause: str | None = None
    with_same_picks: Difference | None = None
    blame: list[Edit] = field(default_factory=list)
    in_editor: Difference | None = None

    @property
    def verdict(self) -> str:
        return "differs" if self.difference else "same"

    def to_json(self) -> dict[str, Any]:
        script, sides = self.input, {"old": self.old, "new": self.new}
        places = {name: vars(self)[name] for name in ("difference", "with_same_picks", "in_editor")}
        return {
            "verdict": self.verdict,
            "observe": self.observe,
            "cause": self.cause,
            **{name: each and each._asdict() for name, each in places.items()},
            "input": script and script._asdict() | {"inputs": to_json(script.inputs)},
            **{
                name: [each.to_json() for each in vars(self)[name]]
                for name in ("blame", "edits", "unrun")
            },
            "renames": [each._asdict() for each in self.renames],
            "plays": self.plays,
            **{
                side: {key: each.to_json()[key] for key in ("coverage", "blocks_run", "blocks")}
                for side, each in sides.items()
            },
            **{name: sorted({*vars(self.old)[name], *vars(self.new)[name]}) for name in CAVEATS},
        }


def _fewest[T](items: Sequence[T], holds: Callable[[list[T]], bool], tries: int) -> list[T]:
    """Drops everything at once, then halves, and so on down to single items."""
    kept, size = list(items), len(items)
    while size:
        start = 0
        while start < len(kept) and (tries := tries - 1) >= 0:
            if holds(fewer := kept[:start] + kept[start + size :]):
                kept = fewer
            else:
                start += size
        size = min((size + 1) // 2 if size > 1 else 0, len(kept))
    return kept


def _cut(pair: Pair, script: SeededScript, last: int) -> SeededScript:
    last = script.frames if pair.observe == "end" else last
    return SeededScript(script.seed, last, [each for each in script.inputs if each.frame <= last])


def _parting(pair: Pair, script: SeededScript, found: Difference) -> Parting:
    # Most differences stay, and the short run is enough to show that.
    left = pair.with_same_picks(_cut(pair, script, found.frame))
    if left is None and found.frame < script.frames:
        left = pair.with_same_picks(script)
    last = max(found.frame, left.frame) if left else script.frames
    return Parting(_cut(pair, script, last), found, left)


def _tries(pair: Pair, script: SeededScript, work: float) -> int:
    """How many plays of the script that work pays for."""
    before = pair.work
    pair.play(script)
    return min(_MOST_TRIES, int(work / (pair.work - before)))


def _shortened(pair: Pair, parting: Parting) -> Parting:
    """With as few entries as still make the same value differ."""
    script, found = parting.script, parting.difference

    def holds(inputs: list[Any]) -> bool:
        nonlocal script, found
        fewer = script._replace(inputs=inputs)
        other = _unless_limited(pair.play, fewer)
        if not other or other[1:4] != found[1:4]:
            return False
        script, found = fewer, other
        return True

    if script.inputs:
        # Often a whole kind of entry, such as the mouse's, has no part in it.
        kinds = list(dict.fromkeys(map(type, script.inputs)))
        tries = _tries(pair, script, _WORK_TO_SHORTEN)
        for kind in kinds[:tries]:
            holds([each for each in script.inputs if type(each) is not kind])
        _fewest(script.inputs, holds, tries - len(kinds))
    shorter = parting if script == parting.script else _parting(pair, script, found)
    return shorter if shorter.cause == parting.cause else parting


def _unless_limited(run: Callable[..., Difference | None], *given: Any) -> Difference | None:
    try:
        return run(*given)
    except LimitError:
        return None


def _blame(pair: Pair, parting: Parting) -> list[Edit]:
    """The fewest edits with which OLD parts from itself in that frame and value. There are none
    if all of them together do not do it, as when a name is to blame."""
    script = _cut(pair, parting.script, parting.difference.frame)

    def holds(taken: list[int]) -> bool:
        found = _unless_limited(pair.with_edits, taken, script) if taken else None
        return found is not None and found[:4] == parting.difference[:4]

    places = list(range(len(pair.edits)))
    if not holds(places):
        return []
    if places[1:]:
        # However slow the project, there are tries enough to halve the list down to one.
        tries = max(_tries(pair, script, _WORK_TO_BLAME), 2 * len(places).bit_length() + 2)
        places = _fewest(places, holds, tries)
    return [pair.edits[at] for at in places]


def _unrun(pair: Pair, ran: Sequence[set[BlockKey]]) -> list[Edit]:
    def missed(blocks: Iterable[Block], name: str, side: int) -> list[Block]:
        firsts = (
            (each, each.next if each.opcode in (*HATS, DEFINITION) else each.id) for each in blocks
        )
        return [each for each, first in firsts if first and (name, first) not in ran[side]]

    edits = (
        each._replace(
            old=missed(each.old, each.sprite, 0),
            new=missed(each.new, pair.names_in_new.get(each.sprite, ""), 1),
        )
        for each in pair.edits
        if each.sprite is not None
    )
    return [each for each in edits if each.old or each.new]


def _blind_spots(edits: Iterable[Edit]) -> set[str]:
    opcodes = {block.opcode for each in edits for block in (*each.old, *each.new)}
    return {
        f"a {each} block was edited, and what it shows or plays is not compared"
        for each in opcodes
        if each.startswith(_UNOBSERVED)
    }


def compare(
    pair: Pair,
    effort: float = 1,
    scripts: Iterable[SeededScript] | None = None,
    runner: Runner = ENGINE,
) -> CompareResult:
    """`scripts` take the place of the search. Another `runner` repeats what the engine found."""
    if not 0 < effort < 1e6:
        raise SettingsError(f"effort must be a number over 0, not {effort}")
    ran: list[set[BlockKey]] = [set(), set()]
    best: Parting | None = None
    plays, errors = 0, []
    for script in Candidates(pair, effort) if scripts is None else scripts:
        try:
            found = pair.play(script)
            parting = found and _parting(pair, script, found)
        except LimitError as error:
            errors.append(error)
            continue
        plays += 1
        for known, blocks in zip(ran, pair.last_ran, strict=True):
            known.update(blocks)
        # A shifted random stream may hide a real difference, so the search goes on after one.
        if parting and parting.cause == "edit":
            best = parting
            break
        best = best or parting
    if errors and not plays:
        raise errors[0]
    notes = {f"an input was left out, since {each}" for each in errors} | _blind_spots(pair.edits)
    old, new = (
        Summary.of(loaded.project, blocks, Counter(), notes | loaded.costumes.notes)
        for loaded, blocks in zip(pair.sides, ran, strict=True)
    )
    result = CompareResult(
        pair.observe, pair.edits, pair.renaming.renames, _unrun(pair, ran), plays, old, new
    )
    if best is None:
        return result
    if scripts is None and best.cause == "edit":
        best = _shortened(pair, best)
    return replace(
        result,
        input=best.script,
        difference=best.difference,
        cause=best.cause,
        with_same_picks=best.with_same_picks,
        blame=_blame(pair, best),
        in_editor=None if runner is ENGINE else pair.play(best.script, runner),
    )
