"""A rule that looks at one instant. It flags even the right project, since where the boat is after
a second depends on the throttle."""

from throttlecheck import Game


def test_the_boat_is_under_way_after_a_second(game: Game) -> None:
    game.move_mouse(170, 0)
    game.wait(1)
    assert -170 < game.sprite("boat").x < 0
