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
    small,
)

_ENTRY_WORDS, _ENTRY_BITS = 20, 8
MEMO_WORDS = _ENTRY_WORDS << _ENTRY_BITS
_STEP, _SCATTER = 0x01000193, 0x5851F42D4C957F2D


def word(given: Any) -> int:
    if is_pointer(given):
        return address(given)
    return int(given) if type(given) is int or type(given) is bool else bits(given)


@small
def entry(memo: int, *words: int) -> Wholes:
    mixed = 0
    for each in words:
        mixed = mixed * _STEP + each
    place = (mixed ^ mixed >> 32) * _SCATTER >> 64 - _ENTRY_BITS & (1 << _ENTRY_BITS) - 1
    found: Wholes = at(
        Wholes, address(run.memos) + 8 * memo * MEMO_WORDS + 8 * _ENTRY_WORDS * place
    )
    return found


@small
def matches(found: Wholes, *words: int) -> bool:
    differences = found[0] ^ run.epoch
    for index, each in enumerate(words):
        differences |= found[1 + index] ^ each
    return differences == 0


@small
def swap(kept: Wholes, *keys: Any) -> bool:
    """Keeps the keys, and says whether they differ from those kept before."""
    differences = 0
    for index, key in enumerate(keys):
        now = word(key)
        differences |= kept[index] ^ now
        kept[index] = now
    return differences != 0


@apart
def _retain(held: Object) -> None:
    """Or another object could take its address."""
    if PyList_Append(run.retained, held) & 1:
        fail()
    spend(64)


@small
def keep(
    found: Wholes, words: tuple[int, ...], keys: tuple[Any, ...], results: tuple[Any, ...]
) -> None:
    assert len(keys) + len(results) < _ENTRY_WORDS
    for index, each in enumerate((run.epoch, *words, *results)):
        found[index] = word(each)
    for each in keys:
        if is_pointer(each):
            _retain(at(Object, address(each)))


def result(found: Wholes, index: int, like: Any) -> Any:
    kept = found[1 + index]
    return kept if type(like) is int else kept != 0 if type(like) is bool else from_bits(kept)
