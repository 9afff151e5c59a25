"""Decodes the records that `instrumentation/recorder.js` sends."""

import json
from collections.abc import Iterator
from typing import Any

from throttlecheck.sensing.tape import Entry, TapeDecoder
from throttlecheck.trace import Frame, TargetState
from throttlecheck.values import Value, to_units


def _value(sent: Any) -> Value:
    return to_units(sent) if type(sent) is str else sent


class RecordDecoder:
    """Keeps the last state of every target, since the page sends only changes."""

    def __init__(self) -> None:
        self._states: dict[float, TargetState] = {}
        self._tape = TapeDecoder()

    def decode(self, text: str) -> Iterator[tuple[Frame, list[Entry]]]:
        """Takes a list of records."""
        return map(self.decode_one, json.loads(text, parse_int=float))

    def decode_one(self, record: list[Any]) -> tuple[Frame, list[Entry]]:
        number, rounds, exit_, requests, said, draws, monitors, targets, *rest = record
        tape, writers, (pen, sounds), *work = rest
        if targets:
            self._states = {sent[0]: self._target(*sent) for sent in targets}
        frame = Frame(
            int(number),
            int(rounds),
            exit_,
            requests={(name, kind): int(count) for name, kind, count, _ in requests},
            said=[(name, words) for name, words in said],
            random_draws=int(draws),
            monitors=sorted(monitors),
            targets=list(self._states.values()) if targets else [],
            blocks={(name, kind): block for name, kind, _, block in requests}
            | {(int(serial), field): block for (serial, field), block in writers},
            pen=pen,
            sounds=sounds,
            work=int(*work),
        )
        return frame, self._tape.decode(tape)

    def _target(
        self, serial: float, layer: float, script_order: float, fields: Any, list_changes: Any
    ) -> TargetState:
        before = self._states.get(serial)
        lists = before.lists if before else {}
        if list_changes:
            lists = dict(lists)
            for name, head, tail, middle in list_changes:
                old = lists.get(name, [])
                lists[name] = [
                    *old[: int(head)],
                    *map(_value, middle),
                    *old[len(old) - int(tail) :],
                ]
        if before and not fields:
            if (layer, script_order) == (before.layer, before.script_order) and not list_changes:
                return before
            return before._replace(layer=int(layer), script_order=int(script_order), lists=lists)
        name, clone, x, y, direction, size, costume, visible, style, volume, *rest = fields
        effects, bubble, variables = rest
        return TargetState(
            serial=int(serial),
            name=name,
            clone=clone,
            x=x,
            y=y,
            direction=direction,
            size=size,
            costume=int(costume),
            visible=visible,
            rotation_style=style,
            volume=volume,
            effects=tuple(effects),
            bubble=tuple(bubble) if bubble else None,
            layer=int(layer),
            script_order=int(script_order),
            variables={key: _value(value) for key, value in variables},
            lists=lists,
        )
