from play import changes, keeps_happening

from throttlecheck import Game


def test_window(game: Game) -> None:
    game.step()
    elephant = game.sprite("Elefant1")
    keeps_happening(game, 36, changes(lambda: elephant.costume), "the costume stays the same")


def test_instant(game: Game) -> None:
    game.step()
    elephant = game.sprite("Elefant1")
    first = elephant.costume
    game.wait(1.2)
    assert elephant.costume != first
