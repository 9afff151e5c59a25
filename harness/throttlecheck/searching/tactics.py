"""Ways of playing. Each move sets the keys and the mouse, and says how many frames to let run."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from throttlecheck.inputs import Answer, Slider
from throttlecheck.searching.conditions import Point, comparison_in, gap
from throttlecheck.searching.gestures import Expected, Gesture, Repertoire, Wishes
from throttlecheck.searching.goals import Goal
from throttlecheck.searching.playthrough import Playthrough
from throttlecheck.trace import TargetState
from throttlecheck.values import from_units, to_number, to_text

_PADS = (
    ("left arrow", "right arrow", "down arrow", "up arrow"),
    ("a", "d", "s", "w"),
)
_PLAIN_ANSWERS = ("1", "2", "3", "5", "10", "0", "100", "yes", "no", "")
_HOLDS = (1, 2, 2, 3, 5, 8, 12, 20, 40)
_TRIED_POINTS = 30
_HEADINGS = (*[(1, 0), (-1, 0), (0, 1), (0, -1)] * 2, (1, 1), (1, -1), (-1, 1), (-1, -1))
_DETOURS = (0, 2, 4, 8, 16)
"""In moves, round a wall that stops a chase."""
_MOST_PROVEN = 8


class Dice:
    """Only `random()` is promised to give the same numbers in every Python version."""

    def __init__(self, seed: int) -> None:
        self.share = random.Random(f"search {seed}").random

    def chance(self, odds: float) -> bool:
        return self.share() < odds

    def pick[T](self, options: Sequence[T]) -> T:
        return options[int(self.share() * len(options))]

    def around(self, reach: float) -> float:
        return (2 * self.share() - 1) * reach

    def anywhere(self) -> Point:
        return self.around(240), self.around(180)


@dataclass(frozen=True)
class Tactic:
    kind: str
    """`wait`, `mix` gestures, `repeat` one, `hold` one or `roam`. Or chase by `keys`, by `wheel`
    (left and right turn), by `mouse` or by `drag`."""
    gesture: Gesture | None = None
    """In a chase it is made now and then, as one fires or jumps."""
    pace: int = 3
    avatar: str | None = None
    quarry: tuple[str, ...] = ()
    """Names of sprites, or colours. With none, it is whatever sprites are still wished for."""
    offset: Point = (0, 0)
    axes: str = "xy"
    flees: bool = False
    pad: int = 0
    every: int = 2
    slips: float = 0
    """How often a move is left to chance."""
    right_answers: float = 1


class Hands:
    def __init__(self, repertoire: Repertoire, dice: Dice) -> None:
        self._can, self._dice = repertoire, dice
        self._pads = [pad for pad in _PADS if not set(pad).isdisjoint(repertoire.keys)]
        steering = {key for pad in self._pads for key in pad[:3]}
        self._actions = [
            each for each in repertoire.gestures if steering.isdisjoint(each.keys) and any(each)
        ]
        self._chases = ["keys"] * 4 * bool(repertoire.keys) + ["wheel"] * bool(self._pads)
        self._chases += ["mouse"] * 3 * repertoire.heeds_mouse + ["drag"] * bool(
            repertoire.draggable
        )
        self._moves = 0
        self._heading: Point = 0, 0
        self._last_place: Point | None = None
        self._detour = 0
        """How many more moves of a chase go by `_heading`."""
        self._proven: list[Tactic] = []
        self._made: Counter[tuple[object, ...]] = Counter()

    def credit(self, tactic: Tactic) -> None:
        """It has run a new block."""
        self._proven = [*self._proven[1 - _MOST_PROVEN :], tactic]

    def choose(self, goal: Goal | None, roams: bool) -> Tactic:
        can, dice = self._can, self._dice
        if self._proven and not roams and dice.chance(0.2):
            return self.vary(dice.pick(self._proven))
        if goal and goal.helpers and dice.chance(0.7):
            goal = dice.pick(goal.helpers[: dice.pick((1, 2, 8))])
        interest = can.interests[goal] if goal else None
        wanted = can.wanted[goal] if goal else None
        answers = dice.pick((1, 1, 1, 0.7, 0))
        if not (can.gestures or can.draggable or can.sliders) or dice.chance(0.1):
            return Tactic("wait", right_answers=answers)
        gesture = (
            wanted
            if wanted and any(wanted) and dice.chance(0.7)
            else dice.pick(can.gestures or [None])
        )
        if can.avatars and dice.chance(0.6 if roams else 0.1):
            extra = dice.pick([None, None, *self._actions])
            return Tactic(
                "roam",
                extra,
                avatar=dice.pick(can.avatars[:3]),
                pad=dice.pick(range(len(self._pads) or 1)),
                right_answers=answers,
            )
        quarry = [*can.touched, *can.colors]
        if not self._chases or not quarry or dice.chance(0.4):
            kind = dice.pick(("mix", "mix", "mix", "repeat", "hold"))
            return Tactic(
                kind,
                gesture,
                dice.pick((1, 1, 2, 4, 7, 12)),
                slips=dice.pick((0, 0.2)),
                right_answers=answers,
            )
        kind = dice.pick(self._chases)
        avatar = dice.pick((can.draggable if kind == "drag" else can.avatars) or [None])
        if goal and interest and (interest.sprites or interest.colors) and dice.chance(0.7):
            quarry = [goal.sprite.name, *interest.sprites, *interest.colors]
            avatar = next(
                (each for each in quarry if each in can.avatars and kind != "drag"), avatar
            )
        quarry = [each for each in quarry if each != avatar or kind == "mouse"] or quarry
        chosen = tuple(dict.fromkeys(dice.pick(quarry) for _ in range(dice.pick((1, 1, 2, 4)))))
        return Tactic(
            kind,
            gesture if gesture is wanted else dice.pick([None, *self._actions, *self._actions]),
            dice.pick((1, 2, 2, 3, 3, 5)),
            avatar,
            () if dice.chance(0.3) else chosen,
            dice.pick(((0, 0), (0, 0), (dice.around(50), dice.around(50)))),
            dice.pick(("xy", "xy", "xy", "x", "y")),
            dice.chance(0.12),
            dice.pick(range(len(self._pads) or 1)),
            dice.pick((1, 2, 2, 4, 8)),
            dice.pick((0, 0, 0.05, 0.2)),
            answers,
        )

    def vary(self, tactic: Tactic) -> Tactic:
        dice = self._dice
        x, y = tactic.offset
        moved = replace(tactic, offset=(x + dice.around(20), y + dice.around(20)))
        return dice.pick((tactic, moved, replace(tactic, pace=dice.pick((1, 2, 3, 5)))))

    def move(self, play: Playthrough, tactic: Tactic, wishes: Wishes) -> int:
        dice, untried = self._dice, wishes.gestures
        self._moves += 1
        if play.is_asking:
            play.send(Answer(play.frame + 1, self._answer(play, tactic)))
            return 2
        if tactic.kind == "wait":
            play.hold(())
            play.point(down=False)
            return 20
        if tactic.kind == "mix" or dice.chance(tactic.slips):
            return self._improvise(play, untried)
        if tactic.kind in ("repeat", "hold"):
            is_on = tactic.kind == "hold" or self._moves % 2 == 1
            self._make(play, tactic.gesture if is_on else None, ())
            return 12 if tactic.kind == "hold" else 1 if is_on else tactic.pace
        if tactic.kind == "roam":
            return self._roam(play, tactic)
        return self._chase(play, tactic, tactic.quarry or wishes.sprites) or self._improvise(
            play, untried
        )

    def _is_stuck(self, me: TargetState) -> bool:
        """Whether the last move left it where it was."""
        last, self._last_place = self._last_place, (me.x, me.y)
        return last is not None and gap(last, (me.x, me.y)) < 1

    def _turn(self) -> None:
        across, up = self._dice.pick(_HEADINGS)
        self._heading = 60 * across, 60 * up

    def _roam(self, play: Playthrough, tactic: Tactic) -> int:
        """Keeps to a heading for a while."""
        dice, me = self._dice, play.view.families[tactic.avatar or ""][0]
        if dice.chance(0.7 if self._is_stuck(me) else 0.1) or self._heading == (0, 0):
            self._turn()
        across, up = self._heading
        aim = (
            (me.x + across + dice.around(15), me.y + up + dice.around(15))
            if self._can.heeds_mouse
            else None
        )
        gesture = tactic.gesture if dice.chance(0.5) else None
        self._make(
            play,
            gesture,
            self._steering(tactic, me, across, up),
            None if gesture and gesture.point_at else aim,
        )
        return dice.pick((3, 6, 10))

    def _improvise(self, play: Playthrough, untried: Sequence[Gesture]) -> int:
        can, dice = self._can, self._dice
        if can.sliders and dice.chance(
            len(can.sliders) / (len(can.sliders) + len(can.gestures) + 4)
        ):
            slider = dice.pick(can.sliders)
            share = dice.pick((0, 1, dice.share()))
            play.send(
                Slider(
                    play.frame + 1,
                    slider.label,
                    round(slider.low + share * (slider.high - slider.low)),
                )
            )
        options = untried if untried and dice.chance(0.4) else can.gestures
        shown = [
            each for each in options if not each.point_at or self._visible(play, each.point_at)
        ]
        # What can seldom be done, such as a click in a menu, should not wait for its turn.
        rivals = [dice.pick(shown or [Gesture()]) for _ in range(dice.pick((1, 3)))]
        gesture = min(rivals, key=lambda each: self._made[each[:3]])
        if play.is_pressing and (gesture.clicks or dice.chance(0.7)):
            play.point(down=False)
            return 1
        self._made[gesture[:3]] += 1
        self._make(play, gesture, [key for key in play.keys if dice.chance(0.3)])
        return dice.pick(_HOLDS[:5] if gesture.clicks else _HOLDS)

    def _visible(self, play: Playthrough, name: str) -> list[TargetState]:
        return [each for each in play.view.families.get(name, ()) if each.visible]

    def _make(
        self,
        play: Playthrough,
        gesture: Gesture | None,
        also: Sequence[str],
        aim: Point | None = None,
    ) -> None:
        dice, keys = self._dice, [*also, *(gesture.keys if gesture else ())]
        play.hold(list(dict.fromkeys(keys)), self._can.hat_keys)
        if (
            gesture
            and gesture.point_at
            and (shown := self._visible(play, gesture.point_at))
            and not aim
        ):
            (x, y), (across, up) = play.body_of(dice.pick(shown))
            spread = dice.pick((0, 0, 0.5, 1))
            aim = x + dice.around(across * spread), y + dice.around(up * spread)
        elif gesture and gesture.region and not aim:
            aim = self._point_in(play, gesture)
        elif gesture and not gesture.keys and self._can.heeds_mouse and not aim:
            aim = dice.anywhere()
        play.point(aim)
        play.point(down=bool(gesture and gesture.clicks))

    def _point_in(self, play: Playthrough, gesture: Gesture) -> Point:
        view = play.view
        tests = [
            (comparison_in(sprite, block, wanted), view.families.get(sprite.name, [view.stage])[0])
            for sprite, block, wanted in gesture.region
        ]
        points = [self._dice.anywhere() for _ in range(_TRIED_POINTS)]
        return min(
            points,
            key=lambda point: sum(test(replace(view, mouse=point), me) for test, me in tests),
        )

    def _chase(self, play: Playthrough, tactic: Tactic, quarry: Sequence[str]) -> int:
        """Nought if there is nothing to chase."""
        view = play.view
        me = view.families[tactic.avatar][0] if tactic.avatar else view.stage
        here = play.mouse if tactic.kind == "mouse" else (me.x, me.y)
        places = [place for name in quarry for place in view.places_of(name)]
        for other in (each for name in quarry for each in self._visible(play, name)):
            if other is not me or (tactic.kind == "mouse" and tactic.quarry):
                places.append(play.body_of(other)[0])
        if not places:
            return 0
        x, y = min(places, key=lambda place: gap(place, here))
        x, y = x + tactic.offset[0], y + tactic.offset[1]
        sign = -1 if tactic.flees else 1
        across, up = (
            sign * (x - here[0]) * ("x" in tactic.axes),
            sign * (y - here[1]) * ("y" in tactic.axes),
        )
        gesture = tactic.gesture if self._moves % (tactic.every + 1) == 0 else None
        if tactic.kind == "mouse":
            self._make(play, gesture, (), (here[0] + across, here[1] + up))
        elif tactic.kind == "drag":
            play.point((x, y) if play.is_pressing else play.body_of(me)[0])
            play.point(down=self._moves % 4 != 0)
        else:
            if self._is_stuck(me) and tactic.axes == "xy" and not self._detour:
                self._turn()
                self._detour = self._dice.pick(_DETOURS)
            if self._detour and tactic.axes == "xy":
                self._detour -= 1
                across, up = self._heading
            self._make(
                play,
                gesture,
                self._steering(tactic, me, across, up),
                (x, y) if gesture and gesture.clicks and not gesture.point_at else None,
            )
        return tactic.pace

    def _steering(self, tactic: Tactic, me: TargetState, across: float, up: float) -> list[str]:
        keys, slack = self._can.keys, 2 + 2 * tactic.pace
        left, right, down, rise = self._pads[tactic.pad] if self._pads else _PADS[0]
        if tactic.kind == "wheel":
            turn = (round(math.degrees(math.atan2(across, up)) - me.direction, 3) + 180) % 360 - 180
            across, up = turn, 90 - abs(turn)
        if rise not in keys and "space" in keys and tactic.axes == "y":
            rise = "space"
        wanted = {left: across < -slack, right: across > slack, down: up < -slack, rise: up > slack}
        return [key for key, is_wanted in wanted.items() if is_wanted and key in keys]

    def _answer(self, play: Playthrough, tactic: Tactic) -> str:
        can, dice, view = self._can, self._dice, play.view
        near = can.expected_after.get(play.last_ask) if play.last_ask else None
        options: list[Expected] = near if near and dice.chance(0.95) else can.expected
        if not options or not dice.chance(max(tactic.right_answers, 0.1)):
            return dice.pick(_PLAIN_ANSWERS)
        sprite, read, in_list = dice.pick(options)
        me = view.families.get(sprite.name, [view.stage])[0]
        value = read(view, me)
        if in_list is not None:
            value = dice.pick(me.lists.get(in_list) or view.stage.lists.get(in_list) or [None])
        if value is None:
            return dice.pick(_PLAIN_ANSWERS)
        if not dice.chance(tactic.right_answers):
            value = to_number(value) + dice.pick((-1, 1))
        return from_units(to_text(value))[:200]
