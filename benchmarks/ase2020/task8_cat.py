from play import anywhere, keeps_happening

from throttlecheck import Game


def test_window(game: Game) -> None:
    game.step()
    cat, ball = game.sprite("Katze"), game.sprite("Ball")
    owes_words = False

    def owes_nothing() -> bool:
        nonlocal owes_words
        if game.frame % 91 == 0:
            ball.drag_to(*anywhere())
        owes_words = not cat.says if owes_words else cat.touches(ball)
        return not owes_words

    keeps_happening(game, 38, owes_nothing, "the cat has been touched and says nothing")


def test_instant(game: Game) -> None:
    game.step()
    cat, ball = game.sprite("Katze"), game.sprite("Ball")
    ball.drag_to(cat.x, cat.y)
    game.wait(0.5)
    assert cat.says
