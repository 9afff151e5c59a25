"""Keeps the recent results of a function that is `remembered`.

Each such function has a table with one entry for each hash of its arguments. An entry is the epoch,
the arguments and the results, a word each.
"""

from __future__ import annotations

from typing import Any

from throttlecheck.jit.intrinsics import address, as_object, at, bits, inline, is_pointer, noinline
from throttlecheck.jit.kernels.foreign import PyList_Append
from throttlecheck.jit.kernels.pausing import spend
from throttlecheck.jit.memory import run
from throttlecheck.structs import Ints

_ENTRY_WORDS, _ENTRY_BITS = 20, 8
MEMO_WORDS = _ENTRY_WORDS << _ENTRY_BITS
_STEP, _SCATTER = 0x01000193, 0x5851F42D4C957F2D


def word(given: Any) -> int:
    if is_pointer(given):
        return address(given)
    return int(given) if type(given) is int or type(given) is bool else bits(given)


@inline
def entry(memo: int, *words: int) -> Ints:
    mixed = 0
    for each in words:
        mixed = mixed * _STEP + each
    place = (mixed ^ mixed >> 32) * _SCATTER >> 64 - _ENTRY_BITS & (1 << _ENTRY_BITS) - 1
    found: Ints = at(Ints, address(run.memos) + 8 * memo * MEMO_WORDS + 8 * _ENTRY_WORDS * place)
    return found


@inline
def matches(found: Ints, *words: int) -> bool:
    differences = found[0] ^ run.epoch
    for index, each in enumerate(words):
        differences |= found[1 + index] ^ each
    return differences == 0


@inline
def swap(kept: Ints, *keys: Any) -> bool:
    """Keeps the keys, and says whether they differ from those kept before."""
    differences = 0
    for index, key in enumerate(keys):
        now = word(key)
        differences |= kept[index] ^ now
        kept[index] = now
    return differences != 0


@noinline
def _retain(held: object) -> None:
    """Or another object could take its address."""
    if held:
        PyList_Append(run.retained, held)
        spend(64)


@inline
def keep(
    found: Ints, words: tuple[int, ...], keys: tuple[Any, ...], results: tuple[Any, ...]
) -> None:
    assert len(keys) + len(results) < _ENTRY_WORDS
    for each in keys:
        if is_pointer(each):
            _retain(as_object(each))
    for index, each in enumerate((run.epoch, *words, *results)):
        found[index] = word(each)
