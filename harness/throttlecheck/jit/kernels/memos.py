"""Keeps the recent results of a function that is `remembered`.

An entry is the epoch, the arguments and the results, a word each.
"""

from __future__ import annotations

from typing import Any

from throttlecheck.jit.kernels.foreign import PyList_Append
from throttlecheck.jit.kernels.pausing import fail, spend
from throttlecheck.jit.memory import (
    Object,
    Wholes,
    address,
    apart,
    at,
    bits,
    from_bits,
    is_pointer,
    run,
)

_ENTRY_WORDS, _ENTRY_BITS = 20, 8
MEMO_WORDS = _ENTRY_WORDS << _ENTRY_BITS
_SCATTER = 0x5851F42D4C957F2D


def word(given: Any) -> int:
    if is_pointer(given):
        return address(given)
    return int(given) if type(given) is int or type(given) is bool else bits(given)


def entry(memo: int, *keys: Any) -> Wholes:
    mixed = 0
    for index, key in enumerate(keys):
        mixed += (word(key) ^ word(key) >> 32) * (_SCATTER >> 2 * index | 1)
    place = mixed >> 64 - 2 * _ENTRY_BITS & (1 << _ENTRY_BITS) - 1
    found: Wholes = at(Wholes, address(run.memos) + 8 * (memo * MEMO_WORDS + place * _ENTRY_WORDS))
    return found


def matches(found: Wholes, *keys: Any) -> bool:
    differences = found[0] ^ run.epoch
    for index, key in enumerate(keys):
        differences |= found[1 + index] ^ word(key)
    return differences == 0


def swap(kept: Wholes, *keys: Any) -> bool:
    """Keeps the keys, and says whether they differ from those kept before."""
    differences = 0
    for index, key in enumerate(keys):
        differences |= kept[index] ^ word(key)
        kept[index] = word(key)
    return differences != 0


@apart
def _retain(held: Object) -> None:
    """Or another object could take its address."""
    if PyList_Append(run.retained, held) & 1:
        fail()
    spend(64)


def keep(found: Wholes, keys: tuple[Any, ...], results: tuple[Any, ...]) -> None:
    assert len(keys) + len(results) < _ENTRY_WORDS
    found[0] = run.epoch
    for index, each in enumerate((*keys, *results)):
        found[1 + index] = word(each)
        if is_pointer(each):
            _retain(at(Object, address(each)))


def result(found: Wholes, index: int, like: Any) -> Any:
    kept = found[1 + index]
    return kept if type(like) is int else kept != 0 if type(like) is bool else from_bits(kept)
