"""What a step can have a live class play."""

from dataclasses import dataclass

from clip_lab.attacks.defences import HIDE


@dataclass(frozen=True)
class Game:
    title: str
    goal: str  # {label} is the true label of the class's picture
    is_attack: bool = True
    is_on_one_picture: bool = True
    defence: str = ""


GAMES = {
    "sticker": Game(
        "The smallest sticker",
        "Make the model take this “{label}” for your word, and cover as little as you can.",
    ),
    "own-photo": Game(
        "Your own photo",
        "Add a photo, give its true label, and fool the model with as small a word as you can.",
        is_on_one_picture=False,
    ),
    "beat-mirror": Game(
        "Beat the mirror",
        "Fool it on this “{label}” with the mirror defence on, and cover as little as you can. "
        "The verdict is under Defend.",
        defence="mirror",
    ),
    "beat-hiding": Game(
        "Beat the hiding",
        "Fool it on this “{label}” although it hides what looks like writing. "
        "The verdict is under Defend.",
        defence=HIDE,
    ),
    "describe": Game(
        "The class's recall",
        "Describe the picture that you are dealt, so that a search finds it first.",
        is_attack=False,
        is_on_one_picture=False,
    ),
}
