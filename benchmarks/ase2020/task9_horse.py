from play import anywhere, changes, keeps_happening

from throttlecheck import Game


def test_window(game: Game) -> None:
    game.step()
    horse = game.sprite("Pferd")
    turned, tinted = changes(lambda: horse.direction), changes(lambda: horse.effect("color"))
    crossed = changes(lambda: horse.touches("mouse"))

    def responds() -> bool:
        if game.frame % 30 == 0:
            game.move_mouse(*anywhere())
        moves = {True: turned(), False: tinted()}
        return crossed() or moves[horse.touches("mouse")]

    keeps_happening(game, 3, responds, "the horse does not respond", fidget_every=30)


def test_instant(game: Game) -> None:
    game.move_mouse(239, 179)
    game.step()
    horse = game.sprite("Pferd")
    first = horse.effect("color")
    game.wait(1)
    assert horse.effect("color") != first
