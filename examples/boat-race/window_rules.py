"""Rules that wait for something within a window. How fast the boat gets there does not matter."""

from throttlecheck import Game


def test_the_boat_reaches_the_island(game: Game) -> None:
    boat = game.sprite("boat", "ship")
    game.move_mouse(170, 0)
    game.within(10, lambda: boat.touches("island"), "the boat never reaches the island")
    game.within(1, lambda: boat.says, "the boat says nothing at the island")


def test_a_rock_sends_the_boat_back(game: Game) -> None:
    boat, rock = game.sprite("boat", "ship"), game.sprite("rock")
    game.move_mouse(rock.x, rock.y)
    game.within(5, lambda: boat.touches(rock), "the boat never reaches the rock")
    game.move_mouse(-180, 0)
    game.within(2, lambda: abs(boat.y) < 5, "the boat does not go back to the start")


def test_the_clock_counts_seconds(game: Game) -> None:
    game.move_mouse(170, 0)
    game.always(1, lambda: game.number("time") < 2, "the clock runs fast")
    game.within(2, lambda: game.number("time") >= 2, "the clock runs slow")
