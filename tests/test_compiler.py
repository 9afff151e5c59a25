import ast
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import in_engine, loaded
from throttlecheck import limits
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import project, sprite
from throttlecheck.errors import LimitError

HOSTILE = [
    "'); raise SystemExit #",
    '"""\nimport os\n',
    "{0}{temp}",
    "\\",
    "\0",
    "own_cells[0]",
    "\ud800",
]


def source_of(game):
    return "\n".join(map(game.program().source, game.program().scripts))


def with_text_everywhere(text):
    body = (
        put(text, argument(text)),
        log(text, text),
        broadcast(text),
        say(text),
        block(f"x_{text}"),
    )
    scripts = (
        flag(call(text, **{text: text})),
        define(text, *body, parameters=[text]),
        on_message(text, change("n")),
    )
    return loaded(sprite(f"sprite {text}", *scripts))


def shape(source):
    return [type(node) for node in ast.walk(ast.parse(source))]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.sampled_from(HOSTILE) | st.text(st.characters(exclude_characters="\b"), min_size=2))
def test_text_never_becomes_code(text):
    game = with_text_everywhere(text)
    assert shape(source_of(game)) == shape(source_of(with_text_everywhere("plain")))
    seen = in_engine(game, frames=1)
    assert (seen("n"), seen.target("Stage")["variables"][text]) == (1, text)


def test_known_types_need_no_cast():
    source = source_of(
        loaded(flag(move(operate("add", block("sensing_mousex"), 2)), turn(variable("n"))))
    )
    assert "motion.move(target, (mouse.x + 2.0))" in source
    assert source.count("to_number") == 1


def nested(depth, wrap, inner):
    for _ in range(depth):
        inner = wrap(inner)
    return inner


@pytest.fixture
def room_to_author():
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(20_000)
    yield lambda: sys.setrecursionlimit(usual)
    sys.setrecursionlimit(usual)


def test_nesting_deeper_than_python_allows(ways, room_to_author):
    loops = nested(
        200,
        lambda inner: repeat(1, inner),
        when(operate("equals", 1, 1), change("n"), stop("this script")),
    )
    total = nested(300, lambda inner: operate("add", inner, argument("k")), 0)
    deep = define("deep", put("sum", total), loops, change("never"), parameters=["k"], warp=True)
    content = project(sprite("A", flag(call("deep", k=2)), deep))
    room_to_author()
    seen = ways.both(content, frames=1)
    assert (seen("n"), seen("sum"), seen("never")) == (1, 600, 0)


def test_a_long_chain_of_custom_blocks():
    chain = [define(f"p{number}", call(f"p{number + 1}")) for number in range(1200)]
    assert in_engine(flag(call("p0")), *chain, define("p1200", change("n")), frames=1)("n") == 1


@pytest.mark.slow
def test_a_script_of_50_000_blocks():
    assert in_engine(flag(*[change("n")] * 50_000), frames=1)("n") == 50_000


def test_endless_recursion_and_endless_text_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "CALL_DEPTH", 1000)
    with pytest.raises(LimitError, match="recurse over 1,000 deep"):
        in_engine(flag(call("down")), define("down", call("down"), warp=True))
    with pytest.raises(LimitError, match="text grows past"):
        in_engine(flag(forever(put("t", operate("join", variable("t"), variable("t"))))))


def test_a_custom_block_draws_for_a_side_that_cannot_change_the_answer():
    pick = block("data_itemoflist", INDEX="random", LIST="log")
    both = operate("and", operate("lt", 2, 1), pick)
    seen = in_engine(flag(log(1), call("p")), define("p", put("both", both)), frames=1)
    assert seen.frames[-1].random_draws == 1
