"""Random projects from every block in the opcode table. A seed always gives the same one."""

import random
from collections.abc import Sequence
from typing import Any, NamedTuple

from throttlecheck.authoring.blocks import Node, block, call, define
from throttlecheck.authoring.projects import Actor, assemble, box, disc, pack, sprite
from throttlecheck.authoring.vocabulary import DEVICES, MENUS, USUAL, VALUES, arguments_of
from throttlecheck.behaviours import NEWEST, Behaviour, behaviour_of
from throttlecheck.compiler.opcodes import HATS, OPS
from throttlecheck.inputs import BUTTONS, Answer, Button, Input, InputScript, Key, Mouse, Wheel
from throttlecheck.settings import Settings

_FRAMES = 20
_FAVOURITES = [
    *("procedures_call", "control_repeat", "control_if", "data_addtolist", "data_changevariableby"),
    *("event_broadcast", "event_broadcastandwait", "control_create_clone_of", "control_stop"),
    *("sound_setvolumeto", "control_delete_this_clone", "control_forever", "looks_say"),
]
_USUAL_OPS = {opcode: op for opcode, op in OPS.items() if not opcode.startswith(DEVICES)}
_STATEMENTS = [opcode for opcode, op in _USUAL_OPS.items() if not op.returns] + _FAVOURITES * 6
_REPORTERS = [opcode for opcode, op in _USUAL_OPS.items() if op.returns] + ["operator_random"] * 6
_HATS = [opcode for opcode in HATS if not opcode.startswith(DEVICES)]


# Custom blocks are compiled with shortcuts for these, so some projects use little else.
_COMPUTING = ("data_", "operator_", "argument_", "procedures_", "control_if", "control_repeat")
_SUMS = [opcode for opcode in _STATEMENTS if opcode.startswith(_COMPUTING)]
_SUMS += ["data_setvariableto", "data_replaceitemoflist"] * 4
_TERMS = [opcode for opcode in _REPORTERS if opcode.startswith(_COMPUTING)]
_TERMS += ["data_variable", "data_itemoflist", "argument_reporter_string_number"] * 6
_STARTS = ["event_whenflagclicked"] * 12 + [
    "event_whenbroadcastreceived",
    "control_start_as_clone",
] * 4


class Case(NamedTuple):
    content: bytes
    settings: Settings
    script: InputScript = ()


class _Builder:
    def __init__(self, seed: object, behaviour: Behaviour) -> None:
        self._random = random.Random(str(seed)).random
        choices = [(_STATEMENTS, _REPORTERS)] * 3 + [(_SUMS, _TERMS)]
        self._statements, self._reporters = self.pick(choices)
        self._hats = _HATS
        device = self.pick([*DEVICES, *[""] * 24])
        if device and not behaviour.lacks(f"{device}_"):
            own = [opcode for opcode in (*OPS, *HATS) if opcode.startswith(device)] * 4
            self._hats = _HATS + [each for each in own if each in HATS]
            self._statements = _STATEMENTS + [e for e in own if e in OPS and not OPS[e].returns]
            self._reporters = _REPORTERS + [
                each for each in own if each in OPS and OPS[each].returns
            ]

    def pick[T](self, options: Sequence[T]) -> T:
        # Only `random()` is promised to give the same numbers in every Python version.
        return options[int(self._random() * len(options))]

    def _value(self, name: str, depth: int) -> Any:
        if name in MENUS:
            return self.pick(MENUS[name])
        if name.startswith("SUBSTACK"):
            return self._stack(depth + 1)
        share = 0.9 if name == "CONDITION" else 0.5 if self._reporters is _TERMS else 0.3
        if depth < 4 and self._random() < share:
            return self._node(self.pick(self._reporters), depth + 1)
        found = self.pick(self.pick([USUAL.get(name, VALUES)] * 7 + [VALUES]))
        return str(found) if name == "BROADCAST_INPUT" else found

    def _node(self, opcode: str, depth: int) -> Node:
        if opcode == "procedures_call":
            return call(self.pick("pq"), k=self._value("k", depth))
        if opcode.startswith("argument_"):
            return block(opcode, VALUE="k")
        # The editor evaluates inputs in the order that they were saved.
        names = arguments_of(opcode)[:: self.pick((1, -1))]
        return block(opcode, **{name: self._value(name, depth) for name in names})

    def _stack(self, depth: int = 0) -> list[Node]:
        length = self.pick((range(2, 7), range(4), range(2), range(1))[min(depth, 3)])
        return [self._node(self.pick(self._statements), depth) for _ in range(length)]

    def actor(self, name: str) -> Actor:
        scripts = [
            [self._node(self.pick([*_STARTS, *self._hats]), depth=9), *self._stack()]
            for _ in range(self.pick(range(2, 5)))
        ]
        scripts += [
            define(each, *self._stack(), parameters=["k"], warp=self.pick((False, True)))
            for each in "pq"
        ]
        shown: dict[str, Any] = (
            {}
            if name == "Stage"
            else {"visible": self._random() < 0.67, "draggable": self._random() < 0.3}
        )
        return sprite(
            name,
            *scripts,
            costumes=[box(), disc(31)],
            sounds={"beep": 0.1, "boop": 0.2},
            own={"own": 0, "items": [1, "b", "2"]},
            **shown,
        )

    def share_a_reporter(self, blocks: dict[str, Any]) -> None:
        """Puts one into a second input, as programs that write projects do."""

        def holds(key: str, inner: str) -> bool:
            held = (slot[1] for slot in blocks[key]["inputs"].values() if isinstance(slot[1], str))
            return key == inner or any(holds(each, inner) for each in held)

        slots = [
            (key, slot)
            for key, each in blocks.items()
            for name, slot in each["inputs"].items()
            if slot[0] == 2 and not name.startswith("SUBSTACK") and slot[1] in blocks
        ]
        if len(slots) > 1:
            (owner, slot), (_, (_, reporter)) = self.pick(slots), self.pick(slots)
            if not holds(reporter, owner):
                slot[1] = reporter

    def entry(self) -> Input:
        frame, down = self.pick(range(1, _FRAMES + 1)), self.pick((True, False))
        x, y = (self.pick((0, 9, -60, 300)) for _ in "xy")
        key = self.pick(("space", "a", "up arrow"))
        answer = str(self.pick(VALUES))
        entries: list[Input] = [Key(frame, key, down, True), Mouse(frame, (x, y), down)]
        rare: list[Input] = [
            Mouse(frame, (x, y)),
            Wheel(frame, x),
            Button(frame, self.pick(BUTTONS)),
        ]
        return self.pick([*entries, Answer(frame, answer), self.pick(rare)])


def generated(seed: object, release: str = NEWEST) -> Case:
    """It uses no extension that the release lacks."""
    builder = _Builder(seed, behaviour_of(release))
    pick = builder.pick
    document, assets = assemble(*map(builder.actor, pick((("A", "B"), ("Stage", "A", "B")))))
    for _ in range(pick((0, 0, 0, 6))):
        builder.share_a_reporter(pick(document["targets"])["blocks"])
    settings = Settings.of(
        pick(["editor"] * 3 + ["paper"]),
        frames=_FRAMES,
        rounds=pick((5, 1, 9)),
        warp_budget=pick((20, 3)),
        sensing="pixels",
        release=release,
        gate=pick([True] * 5 + [False]),
    )
    script = sorted((builder.entry() for _ in range(pick(range(13)))), key=lambda each: each.frame)
    return Case(pack(document, assets), settings, script)
