"""project.json to Python and back, so that a copy means to the editor what the original did."""

import json
import re
from typing import Any

# The editor drops escaped backspaces. Escaped backslashes are matched to step over them.
_BACKSPACE = re.compile(r"(\\\\)|\\b|\\u0008")
_TEXT_OR_INFINITY = re.compile(r'("(?:[^"\\]++|\\.)*+")|Infinity')
_EXACT_DIGITS = 15


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is no JSON value")


def _whole_number(text: str) -> float:
    """An `int` has no -0, and keeps digits that JavaScript loses."""
    return float(text) if text == "-0" or len(text) > _EXACT_DIGITS else int(text)


def parse_document(content: bytes, keeps_ints: bool = False) -> Any:
    text = content.decode("utf-8-sig", "replace")
    if "\\b" in text or "\\u0008" in text:
        text = _BACKSPACE.sub(r"\1", text)
    whole = _whole_number if keeps_ints else float
    return json.loads(text, parse_int=whole, parse_constant=_refuse_constant)


def dump_document(document: Any, separators: tuple[str, str] = (",", ":")) -> bytes:
    """JSON has no word for infinity, but a number that is too large is read as that."""
    text = json.dumps(document, separators=separators)
    if "Infinity" in text:
        text = _TEXT_OR_INFINITY.sub(lambda found: found[1] or "1e999", text)
    return text.encode()
