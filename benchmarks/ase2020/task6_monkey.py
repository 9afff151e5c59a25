from math import dist

from play import anywhere, keeps_happening

from throttlecheck import Game, Sprite


def scattered(game: Game) -> tuple[Sprite, Sprite]:
    game.step()
    director, monkey = game.sprite("Zirkusdirektor-rennend"), game.sprite("Affe")
    director.drag_to(*anywhere())
    monkey.drag_to(*anywhere())
    return director, monkey


def test_window(game: Game) -> None:
    director, monkey = scattered(game)
    places = [(director.x, director.y)]

    def closes_in() -> bool:
        places.append((director.x, director.y))
        before, now = (dist(place, (monkey.x, monkey.y)) for place in (places.pop(0), places[0]))
        return now < max(before, 5)

    keeps_happening(game, 3, closes_in, "the director gets no nearer")


def test_instant(game: Game) -> None:
    director, monkey = scattered(game)
    start = director.x, director.y
    game.wait(1)
    assert dist((director.x, director.y), (monkey.x, monkey.y)) < dist(start, (monkey.x, monkey.y))
