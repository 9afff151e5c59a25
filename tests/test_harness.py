"""The editor side: the paper's example, and that watching the editor does not change it."""

import http.server
import threading

import pytest

import throttlecheck
from build_examples import EXAMPLES as BUILT
from support import EXAMPLES, in_engine, loaded
from throttlecheck import Settings
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import assemble, pack, sprite
from throttlecheck.diffing.compare import state_mismatches
from throttlecheck.editor.bundles import bundle_files
from throttlecheck.editor.pins import pinned_release
from throttlecheck.errors import EditorError, SetupError
from throttlecheck.releases.probes.gate import GATE_PROBES, gate_probe
from throttlecheck.runners.editor import EditorRunner
from throttlecheck.runners.players import script_for


def test_the_committed_examples_are_what_their_script_builds():
    assert {
        file.relative_to(EXAMPLES).as_posix(): file.read_bytes() for file in EXAMPLES.rglob("*.sb3")
    } == BUILT


@pytest.mark.parametrize(
    ("name", "count"), [("cat-and-apple", 300), ("cat-and-hidden-apple", 7200)]
)
def test_the_papers_example_on_both_runners(editor, name, count):
    for runner in (None, editor):
        result = throttlecheck.run(EXAMPLES / f"{name}.sb3", editor=runner)
        assert result.last.targets[0].variables == {"n": count}
        assert (result.summary.blocks_run, result.summary.blocks) == (6, 6)


@pytest.mark.parametrize("name", ["pong", "runner", "lava-stopwatch"])
def test_logs_change_nothing_and_runs_repeat(editor, name):
    game, settings = throttlecheck.load(EXAMPLES / f"{name}.sb3"), Settings(frames=120)

    def frames(logs=True, **options):
        runner = EditorRunner(editor, logs)
        with runner.start(game, settings, script_for(game, settings), **options) as run:
            return list(run.taped_frames(settings.frames))

    logged = frames(tape=True)
    assert logged == frames(tape=True)
    assert list(state_mismatches(logged[-1][0], frames(logs=False)[-1][0])) == []


@pytest.mark.parametrize("kind", GATE_PROBES)
def test_a_hidden_sprite_asks_only_by_pen_wait_and_show(ways, kind):
    askers = {name for frame in ways.both(gate_probe(kind)).frames for name, _ in frame.requests}
    assert ("Hidden" in askers) == (kind in ("pen", "wait", "visibility"))


@pytest.mark.parametrize(
    "knob", [{"muted": frozenset({"A"})}, {"hidden": frozenset({"A"})}, {"gate": False}], ids=str
)
def test_knobs_run_alike_on_both(ways, knob):
    busy = flag(
        repeat(30, say("hi"), turn(1), clone()), block("pen_penDown"), repeat(30, move(1)), wait(0)
    )
    kinds = {
        kind for frame in ways.both(busy, frames=35, **knob).frames for _, kind in frame.requests
    }
    assert kinds == ({"wait", "pen"} if "hidden" in knob else {"wait"})


def test_the_page_reaches_no_other_server(editor):
    class Counting(http.server.BaseHTTPRequestHandler):
        requests = 0

        def do_GET(self):
            Counting.requests += 1
            self.send_error(404)

    with http.server.HTTPServer(("127.0.0.1", 0), Counting) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{other.server_port}/project.sb3"
        with pytest.raises(EditorError, match="Failed to fetch"), editor.page() as page:
            page.start("startConverting", {"project": url})
            page.call("converted")
        other.shutdown()
    assert Counting.requests == 0


def test_a_file_that_the_editor_refuses_gets_its_reason(ways):
    document, assets = assemble(sprite("A", flag(change("n"))))
    document["targets"][1]["comments"] = {"c": {"text": "", "blockId": 5}}
    content = pack(document, assets)
    assert in_engine(content)("n") == 1
    with pytest.raises(EditorError, match=r"refuses the file: .*blockId should be string"):
        ways.diff(content)


def test_a_block_that_crashes_the_editor_is_named(ways):
    document, assets = assemble(sprite("A", flag(wait(0), move(variable("n")))))
    document["targets"][1]["blocks"]["b3"]["inputs"]["STEPS"] = [2, "gone"]
    with pytest.raises(EditorError, match="crashes in frame 2, at motion_movesteps in A"):
        ways.diff(pack(document, assets))


def test_a_dead_browser_is_started_again(editor):
    game = loaded(flag(change("n")))
    throttlecheck.run(game, Settings(frames=1), editor=editor)
    editor._started[1].close()
    assert throttlecheck.run(game, Settings(frames=1), editor=editor).last.rounds == 1


@pytest.mark.browser
def test_bundles_are_checked_cached_and_mended(tmp_path, monkeypatch):
    monkeypatch.setenv("THROTTLECHECK_CACHE", str(tmp_path))
    package = pinned_release().packages[2]
    with pytest.raises(SetupError, match="does not match its pinned hash"):
        bundle_files(package._replace(integrity="sha512-other"))
    files = bundle_files(package)
    next(tmp_path.rglob("*.zip")).write_text("damaged")
    assert bundle_files(package) == files
    monkeypatch.setenv("PATH", "")
    assert bundle_files(package) == files


def test_a_backdrop_block_that_always_throws_is_a_crash_too(ways):
    with pytest.raises(EditorError, match="at looks_switchbackdroptoandwait"):
        ways.diff(flag(block("looks_switchbackdroptoandwait")))


def test_the_editors_crash_comes_before_a_later_limit_of_the_engine(ways):
    """The engine runs ahead, and so meets its limit first."""
    double = put("text", operate("join", variable("text"), variable("text")))
    grow = (
        flag(put("text", "ab"), wait(1), call("grow")),
        define("grow", forever(double), warp=True),
    )
    with pytest.raises(EditorError, match="crashes in frame 1"):
        ways.diff(*grow, flag(block("looks_switchbackdroptoandwait")), frames=60)
