"""Cuts a text into the runs that are shaped apart: by direction, script and emoji."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby

import uharfbuzz

_RIGHT_TO_LEFT = ("R", "AL", "AN", "RLE", "RLO")
_JOINS_EMOJI = "\u200d\ufe0f\u20e3"
_FULL_STOPS = "\u3001\u3002\uff0c\uff0e\uff1a\uff1b"
_MIDDLE_MARKS = "\u00b7\u2027\u3000\u30fb"
_FLAG_LETTERS = range(0x1F1E6, 0x1F200)


def bidi_levels(text: str, is_rtl: bool) -> list[int]:
    """Odd where the letter runs from right to left."""
    if not is_rtl and not any(unicodedata.bidirectional(each) in _RIGHT_TO_LEFT for each in text):
        return [0] * len(text)
    from bidi import algorithm

    storage = algorithm.get_empty_storage()
    storage.update(base_level=int(is_rtl), base_dir="R" if is_rtl else "L")
    # The library drops the letters that do not show, and knows no isolates.
    kinds = ("", "BN", "LRI", "RLI", "FSI", "PDI")
    plain = "".join("\u0300" if unicodedata.bidirectional(each) in kinds else each for each in text)
    algorithm.get_embedding_levels(plain, storage)
    letters = list(storage["chars"])
    algorithm.explicit_embed_and_overrides(storage, False)
    algorithm.resolve_weak_types(storage, False)
    algorithm.resolve_neutral_types(storage, False)
    algorithm.resolve_implicit_levels(storage, False)
    return [letter["level"] for letter in letters]


def in_visual_order[T](items: Iterable[tuple[int, T]]) -> list[T]:
    """From the left, given each item's level."""
    ordered = list(items)
    for level in range(max((each[0] for each in ordered), default=0), 0, -1):
        start = 0
        for at in range(len(ordered) + 1):
            if at == len(ordered) or ordered[at][0] < level:
                ordered[start:at] = reversed(ordered[start:at])
                start = at + 1
    return [item for _, item in ordered]


@lru_cache(maxsize=4096)
def _script(letter: str) -> str | None:
    buffer = uharfbuzz.Buffer()
    buffer.add_codepoints([ord(letter)])
    buffer.guess_segment_properties()
    return "Hira" if buffer.script == "Kana" else buffer.script or None


def _is_picture(letter: str) -> bool:
    """Unicode made wide just those symbols that show as emoji by default."""
    if ord(letter) in _FLAG_LETTERS:
        return True
    is_symbol = 0x231A <= ord(letter) <= 0x2B55 or 0x1F000 <= ord(letter) < 0x1FB00
    return is_symbol and (
        unicodedata.east_asian_width(letter) == "W" or unicodedata.category(letter) == "Cn"
    )


def _scripts_of(text: str) -> Sequence[str]:
    """For each letter. Spaces and signs belong to the script before them; emoji are `emoji`."""
    if text.isascii():
        return ["Latn"] * len(text)
    found, script = list[str](), next(filter(None, map(_script, text)), "Latn")
    for at, letter in enumerate(text):
        goes_on = (
            at > 0 and found[-1] == "emoji" and (letter in _JOINS_EMOJI or text[at - 1] == "\u200d")
        )
        if goes_on or _is_picture(letter) or text[at + 1 : at + 2] == "\ufe0f":
            found.append("emoji")
        else:
            found.append(script := _script(letter) or script)
    return found


def runs_of(
    text: str, levels: Sequence[int], styles: Sequence[object]
) -> Iterator[tuple[range, int, bool]]:
    """Each with its level, and whether it is emoji."""
    start = 0
    for (level, script, _), run in groupby(zip(levels, _scripts_of(text), styles, strict=True)):
        span = range(start, start := start + len(list(run)))
        yield span, level, script == "emoji"


def _side_of(letter: str) -> str:
    """Where a mark sits in its square: `open`, `close` or `middle`; in capitals if it is narrow."""
    if letter in _FULL_STOPS or letter in _MIDDLE_MARKS:
        return "close" if letter in _FULL_STOPS else "middle"
    side = {"Ps": "open", "Pi": "open", "Pe": "close", "Pf": "close"}.get(
        unicodedata.category(letter), ""
    )
    return side if unicodedata.east_asian_width(letter) in "WF" else side.upper()


def trimmed_punctuation(text: str, span: range) -> list[int]:
    """Where two marks of Chinese or Japanese meet, Chromium sets one at half its width."""
    if text.isascii():
        return []
    sides = ["", *map(_side_of, text), ""]
    return [
        at
        for at in span
        if (sides[at + 1] == "open" and sides[at] in ("open", "OPEN", "middle", "close"))
        or (sides[at + 1] == "close" and sides[at + 2] in ("close", "CLOSE", "middle"))
    ]
