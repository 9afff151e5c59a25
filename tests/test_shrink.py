import throttlecheck
from support import EXAMPLES, loaded
from throttlecheck.authoring.blocks import *
from throttlecheck.authoring.projects import box, disc, project, sprite
from throttlecheck.shrinking.shrink import shrink, size_in_blocks


def test_it_keeps_only_what_the_property_needs():
    wanted = put("n", operate("add", 3, operate("multiply", 2, 0)))
    game = loaded(
        sprite("Other", flag(forever(turn(1)))),
        sprite(
            "A",
            flag(move(1), repeat(2, when(operate("lt", 1, 2), say("x"), wanted, wait(0)), turn(1))),
            on_key("a", clone()),
            costumes=[box(), disc()],
            sounds={"pop": 1},
        ),
    )

    def sets_three(candidate):
        end = throttlecheck.run(candidate, throttlecheck.Settings(frames=2)).last
        return any(target.variables.get("n") == 3 for target in end.targets)

    small = shrink(game, sets_three).project
    (_, kept) = small.sprites
    assert (size_in_blocks(small), len(kept.costumes), len(kept.sounds)) == (3, 1, 0)


def test_a_rate_sensitive_project_stays_so_in_the_editor(cli, tmp_path, editor):
    (row,) = cli("shrink", EXAMPLES / "pong.sb3", "--knob=muted", "--frames=40", "--json").rows
    assert row["blocks"] < row["blocks_before"] / 2
    settings = throttlecheck.Settings(frames=40)
    result = throttlecheck.check(
        tmp_path / "pong-small.sb3", settings, knobs=["muted"], editor=editor
    )
    assert result.knobs["muted"].verdict == "rate-sensitive"


def test_a_verdict_of_diff_is_kept(cli, tmp_path):
    # The boxes of two discs overlap at their corners, where the discs do not.
    asks = flag(turn(0), put("hit", touching("B")))
    game = project(sprite("A", asks, costumes=[disc()]), sprite("B", costumes=[disc()], x=35, y=35))
    (tmp_path / "game.sb3").write_bytes(game)
    (row,) = cli("shrink", "game.sb3", "--sensing=boxes", "--frames=1", "--json").rows
    assert (row["verdict"], row["blocks_before"], row["blocks"]) == ("sensing", 4, 3)


def test_a_project_that_is_not_flagged_gets_no_copy(cli, tmp_path):
    done = cli("shrink", EXAMPLES / "runner.sb3", "--knob=muted")
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])
    assert "does not flag" in done.stderr
