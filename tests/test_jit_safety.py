"""Machine code must end in an exception, and never in a crash or a wrong value."""

import gc
import importlib
import inspect
import pkgutil
import re
import traceback
from dataclasses import replace
from unittest import mock

import numpy as np
import pytest

import crashes
import throttlecheck
from machine_code import NEEDS_MACHINE_CODE, running
from throttlecheck import Limits, Settings
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import box, disc, project, sprite
from throttlecheck.computers import Computer, Costs
from throttlecheck.engine.maths import FUNCTIONS
from throttlecheck.engine.runtime import Runtime
from throttlecheck.errors import GameOverError, LimitError, OverrunError
from throttlecheck.jit.dump import DUMP_SETTING
from throttlecheck.runners.engine import ENGINE, EngineRun
from throttlecheck.sensing.relay import Overseer
from throttlecheck.sensing.replay import CheckedReplay, Replay
from throttlecheck.system.watchdog import within

pytestmark = NEEDS_MACHINE_CODE
IN_BOTH_BACK_ENDS = pytest.mark.parametrize(
    "way", [pytest.param("never", marks=pytest.mark.elsewhere), "plain"]
)
INDEX = variable("i")


def tour():
    """It takes each way from machine code into Python, and has each kind of block that stays."""

    def item(position):
        return block("data_itemoflist", INDEX=position, LIST="log")

    def maths(name):
        return put("n", block("operator_mathop", OPERATOR=name, NUM=random(1.5, 900)))

    text = operate("join", "É一", random(1, 1.5))
    texts = (
        *(log(each) for each in (text, operate("join", INDEX, "e1"), item("last"))),
        change("n", item("last")),
        when(operate("or", operate("lt", text, "éa"), item(1)), put("text", text)),
        put("n", random(item("any"), operate("mod", INDEX, 7))),
        put("n", block("operator_letter_of", LETTER=2, STRING=text)),
        block("data_replaceitemoflist", INDEX="last", LIST="log", ITEM=text),
        block("data_insertatlist", INDEX=1, LIST="log", ITEM=INDEX),
        block("data_deleteoflist", INDEX=2, LIST="log"),
        put("n", block("data_itemnumoflist", ITEM=text, LIST="log")),
        put("text", block("data_listcontents", LIST="log")),
        *map(maths, ("sin", "cos", "tan", "atan", "sqrt", "ceiling", "ln")),
        put("n", block("operator_mathop", OPERATOR="sin", NUM=operate("divide", 1, 2e7))),
    )
    looks = (
        go_to(random(-30, 30), random(-30, 30)),
        block("looks_switchcostumeto", COSTUME=operate("join", "costume", random(1, 2))),
        block("looks_setsizeto", SIZE=random(50, 150)),
        effect("ghost", random(0, 20)),
        put("text", block("looks_costumenumbername", NUMBER_NAME="name")),
        *(log(touching(each), "felt") for each in ("B", "_mouse_", "_edge_")),
        log(touching_color("#dd2222"), "felt"),
        log(block("sensing_coloristouchingcolor", COLOR="#ff8800", COLOR2="#dd2222"), "felt"),
        *(log(block("sensing_of", PROPERTY=each, OBJECT="B")) for each in ("size", "costume #")),
        *map(log, (key_pressed("a"), block("sensing_timer"), block("motion_xposition"))),
    )
    pen = (
        block("pen_setPenColorToColor", COLOR="#123456"),
        block("pen_changePenHueBy", HUE=3),
        block("pen_setPenShadeToNumber", SHADE=40),
        block("pen_setPenSizeTo", SIZE=2),
        *(block("pen_penDown"), move(400), bounce(), block("pen_stamp"), block("pen_penUp")),
    )
    scan = go_to(0, 0), repeat(40, log(touching_color(random(1, 99999)), "felt"))
    return project(
        sprite(
            "A",
            flag(say("hello"), forever(call("work"), wait(random(0, 0.01)))),
            define("work", repeat(3, change("i"), *texts, *looks), *pen, *scan, clone(), warp=True),
            as_clone(
                block("looks_hide"), repeat(5, change("i")), block("control_delete_this_clone")
            ),
            costumes=[box(), disc()],
        ),
        sprite("B", flag(forever(change("turns"))), costumes=[disc(50)]),
    )


class Taping(Overseer):
    """Writes the tape that an editor would, if it always agreed."""

    def __init__(self, own):
        super().__init__(own, FUNCTIONS)
        self.entries = []

    def _answer(self, kind, asker, noted, *given):
        answer = self._own_answer(kind, *given)
        taped = list(answer) if isinstance(answer, tuple) else answer
        self.entries.append([kind, asker, noted, taped, "block"])
        return answer

    def repeat_since_mark(self, times):
        return False


class Tour:
    """Runs it in each way that machine code is specialised to."""

    def __init__(self):
        self.loaded = throttlecheck.load(tour())
        self.settings = Settings(frames=3, muted=frozenset("AB"), gate=False, rounds=9)
        with running("never"):
            self._run(taping := Taping(self.loaded.sensing("pixels")))
        self._tape = taping.entries

    def _run(self, sensing, media=False, **changed):
        settings = replace(self.settings, **changed)
        runtime = Runtime(self.loaded.program(computer=settings.computer), settings, sensing)
        self.run = EngineRun(self.loaded, runtime, media)
        return self.run.run_to(self.settings.frames)

    def __call__(self, kind):
        if kind in ("pixels", "boxes"):
            with mock.patch("throttlecheck.engine.maths.HAS_OWN_ANGLES", kind == "boxes"):
                return self._run(self.loaded.sensing(kind), media=kind == "boxes")
        if kind == "computer":
            six_rounds = Computer(kind, Costs(4_500_000, *[1] * (len(Costs._fields) - 1)))
            return self._run(self.loaded.sensing("boxes"), computer=six_rounds, turbo=True)
        (replay := Replay(FUNCTIONS)).feed(self._tape)
        checked = CheckedReplay(replay, self.loaded.sensing("pixels"), FUNCTIONS)
        found = self._run(checked)
        assert checked.tally.total() == len(self._tape)
        assert not checked.disagreements
        return found


KINDS = "pixels", "boxes", "tape", "computer"


@pytest.fixture(scope="module")
def compiled():
    from injection import Faults

    faults, tour = Faults(), Tour()
    with running("never"):
        expected = dict(zip(KINDS, map(tour, KINDS), strict=True))
    with faults.installed(), running("crowded"):
        assert {kind: tour(kind) for kind in KINDS} == expected
    return faults, tour, expected


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.slow(but_every=4)
def test_every_call_into_python_can_fail(compiled, kind):
    """At its first time, a middle one and its last. The C API fails for lack of memory."""
    from injection import FALLIBLE, InjectedError

    faults, tour, expected = compiled
    with faults.installed(), running("crowded"):
        faults.arm()
        tour(kind)
        counts = faults.counts
        assert len(counts) > 40
        for call, count in counts.items():
            error = MemoryError if call in FALLIBLE else InjectedError
            for time in sorted({1, (count + 1) // 2, count}):
                # Memos are hashed by address, so another run may make a few calls fewer.
                while True:
                    faults.arm(call, time)
                    try:
                        tour(kind)
                    except error as raised:
                        stack = traceback.extract_tb(raised.__traceback__)
                        break
                    assert 0 < faults.counts[call] < time, f"{call} failed unnoticed"
                    time = faults.counts[call]
                assert faults.counts[call] == time, f"{call} was made again after it had failed"
                faults.arm()
                link = tour.run.runtime.accelerator._link
                assert not link or not (link._run.pointer("landing") or link._run.temporary_count)
                assert tour.run.state().targets
                if any(each.name == "step" for each in stack):
                    with pytest.raises(GameOverError):
                        tour.run.run_to(9)
        assert tour(kind) == expected[kind]


def modules_of(name):
    package = importlib.import_module(f"throttlecheck.{name}")
    found = pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
    return [importlib.import_module(each.name) for each in found]


def functions_in(*packages):
    modules = [throttlecheck.values, *(each for name in packages for each in modules_of(name))]
    holders = [
        *modules,
        *(x for each in modules for x in vars(each).values() if inspect.isclass(x)),
    ]
    found = (x for each in holders for x in vars(each).values() if not inspect.isclass(x))
    return {each for each in found if inspect.isfunction(inspect.unwrap(each))}


def test_the_tour_makes_every_kind_of_call(compiled):
    from injection import FALLIBLE

    faults, tour, _ = compiled
    with faults.installed(), running("crowded"):
        faults.arm()
        for kind in KINDS:
            tour(kind)
    called_back = {
        each.__qualname__ for each in functions_in("jit.kernels") if hasattr(each, "is_in_python")
    }
    assert {*FALLIBLE, *called_back} - faults.counts.keys() == set()


@pytest.mark.elsewhere
def test_every_marked_function_translates(compiled):
    """One that did not would only be slow, so nothing else would notice."""
    libraries = compiled[0].libraries.values()
    found = {key[0]: each for library in libraries for key, each in library.fragments.items()}
    functions = functions_in("engine", "engine.blocks", "sensing", "sensing.pixels")
    marked = {each for each in functions if hasattr(each, "is_compilable")}
    assert len(marked) > 70
    missing = {each.__qualname__: found.get(each, "not in the tour") for each in marked}
    assert {name: why for name, why in missing.items() if isinstance(why, str)} == {}


@pytest.mark.elsewhere
def test_the_whole_tour_runs_from_the_cache(compiled, tmp_path, monkeypatch):
    """A library that could not be kept would only be slow, so nothing else would notice."""
    from throttlecheck.jit import code, library_cache

    monkeypatch.setattr(library_cache, "cache_folder", lambda: tmp_path)
    sizes = []
    for _ in range(2):
        monkeypatch.setattr(code, "_LIBRARIES", libraries := library_cache.LibraryCache())
        with running("crowded"):
            assert dict(zip(KINDS, map(Tour(), KINDS), strict=True)) == compiled[2]
        files = (tmp_path / "machine-code").iterdir()
        sizes.append(sorted((each.name, each.stat().st_mtime_ns) for each in files))
        assert len(sizes[-1]) == len(libraries) == len(KINDS)
    assert sizes[0] == sizes[1]


@IN_BOTH_BACK_ENDS
def test_an_entry_that_comes_again_is_checked_again(way):
    right, wrong = (["fence", 1, [5.0, 5.0], answer, "block"] for answer in (None, [5.0, 6.0]))
    (replay := Replay()).feed([right, wrong, right, wrong, wrong, right])
    scripts = flag(call("p")), define("p", repeat(6, go_to(5, 5)), warp=True)
    loaded = throttlecheck.load(project(sprite("A", *scripts)))
    checked = CheckedReplay(replay, loaded.sensing("boxes"), ())
    with running(way):
        EngineRun(loaded, Runtime(loaded.program(), Settings(), checked), False).run_to(1)
    assert [each.number for each in checked.disagreements] == [1, 3, 4]
    assert checked.tally["fence", None, True] == 3


def test_the_dump_has_no_address_and_says_why(tmp_path, monkeypatch):
    monkeypatch.setenv(DUMP_SETTING, str(tmp_path))
    names = [f"a{at}" for at in range(300)]
    many = call("wide", **dict.fromkeys(names, 1))
    scripts = flag(move(1), say("hi")), flag(many), define("wide", move(1), parameters=names)
    with running("plain"), mock.patch.dict("throttlecheck.jit.code._LIBRARIES", clear=True):
        throttlecheck.run(project(sprite("A", *scripts)), Settings(frames=1))
    log = (tmp_path / "log.txt").read_text()
    assert "calls Python for `bubbles.say(target, 'say', {0})`: say is not marked" in log
    assert "(A, event_whenflagclicked) stays in Python: a call has over 250 arguments" in log
    file = re.search(r"script0 \(A, event_whenflagclicked\) is compiled, in (.*)", log)[1]
    assert "call void @move." in (tmp_path / file).read_text()
    texts = "".join(each.read_text() for each in tmp_path.glob("*.ll"))
    assert "@c.PyObject_Vectorcall" in texts
    assert not re.search(r"inttoptr \(?i64 \d\d", texts)


def hot_lookups(*body, passes=20_000):
    """Its loop asks Python for a sprite by a new name, and uses the answer as an address."""
    name = operate("join", "Enemy", random(1, 10**9))
    look = put("x", block("sensing_of", PROPERTY="x position", OBJECT=name))
    loop = repeat(passes, change("i"), *body, look, when(touching(name), change("hits")))
    scripts = flag(put("text", "ab"), forever(call("p"), move(0))), define("p", loop, warp=True)
    return project(sprite("A", *scripts), sprite("Enemy1"))


def test_the_text_limit_is_met_in_machine_code(monkeypatch):
    monkeypatch.setattr("throttlecheck.limits.TEXT_LENGTH", 10**7)
    double = put("text", operate("join", variable("text"), variable("text")))
    content = hot_lookups(when(operate("gt", INDEX, 100_000), double))
    with ENGINE.start(throttlecheck.load(content), Settings()) as run:
        with pytest.raises(LimitError, match="a text grows past"):
            run.run_to(100)
        assert any(run.runtime.accelerator.segment_counts())


def test_the_time_limit_is_met_in_machine_code():
    with running("plain"), throttlecheck.play(hot_lookups()) as game:
        game.step()
        with pytest.raises(OverrunError, match="time limit"), within(Limits(seconds=0.1)):
            game.step(10**6)


@IN_BOTH_BACK_ENDS
def test_after_ctrl_c_the_game_says_that_it_is_over(way):
    loaded = throttlecheck.load(hot_lookups())
    # On a slow machine, a sooner Ctrl-C could come before the step has begun.
    for milliseconds in range(200, 250, 10):
        with running(way), throttlecheck.play(loaded, Settings(rounds=1)) as game:
            game.step()
            with pytest.raises(KeyboardInterrupt), crashes.ctrl_c_after(milliseconds / 1000):
                game.step(10**6)
            for action in (game.step, lambda: game.press("a")):
                with pytest.raises(GameOverError, match="this game is over"):
                    action()
            assert game.number("i") >= 20_000


def test_interrupts_at_random_moments():
    found = crashes.interrupts(30, [hot_lookups(passes=500)])
    assert found["in_machine_code"]
    assert not found["differ"]


def test_four_threads_on_one_loaded_project():
    found = crashes.threads(5, [])
    assert found["with_machine_code"] >= 4
    assert not found["differ"]


@pytest.mark.elsewhere
@pytest.mark.parametrize("heap", crashes.HEAPS)
def test_the_interpreter_exits_cleanly(tmp_path, monkeypatch, heap):
    monkeypatch.setenv("THROTTLECHECK_JIT", "always")
    (path := tmp_path / "tour.sb3").write_bytes(crashes.many_functions(2))
    assert not crashes.exits(2, path, heap)["not_zero"]


@IN_BOTH_BACK_ENDS
@pytest.mark.parametrize(
    "end",
    [
        [block("control_delete_this_clone")],
        [wait(random(0, 0.01)), block("control_delete_this_clone")],
        [say("bye"), broadcast("m"), move(1), broadcast("m"), block("control_delete_this_clone")],
    ],
    ids=["at once", "after a wait", "with other threads"],
)
def test_a_dead_clone_is_freed_at_once(way, end):
    scripts = (
        flag(repeat(5, clone())),
        as_clone(log(1, "own"), repeat(2, move(1)), *end),
        on_message("m", forever(call("p"))),
        define("p", repeat(2, move(1))),
    )
    loaded = throttlecheck.load(project(sprite("A", *scripts, own={"own": [1, "a"]})))

    def clones():
        targets = (each for each in gc.get_objects() if isinstance(each, type(run.runtime.stage)))
        return sum(each.is_clone and each.runtime is run.runtime for each in targets)

    gc.disable()
    try:
        with running(way), ENGINE.start(loaded, Settings()) as run:
            run.run_to(2)
            assert clones()
            run.run_to(15)
            assert clones() == 0
    finally:
        gc.enable()


@IN_BOTH_BACK_ENDS
@pytest.mark.parametrize(
    ("value", "text"), [(np.str_("word"), "word"), (np.float64(2.5), "2.5"), (np.int8(3), "3")]
)
def test_numpys_values_are_taken_as_plain_ones(way, value, text):
    content = project(sprite("A", flag(forever(put("seen", operate("join", INDEX, "!"))))))
    with running(way), throttlecheck.play(content) as game:
        game.step()
        game.set_variable("i", value)
        game.step()
        assert game.variable("seen") == f"{text}!"
