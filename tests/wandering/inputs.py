"""What a student might type or upload. Only the page knows which of it is a mistake."""

import re

from clip_lab.reading.pictures import encoded
from tests.support import blotches

WORDS = ["toaster", "piano", "a boat", "a red lamp", "a pilot", "zebra", "Zoë & <b>co</b>"]


def likely_text(random, box):
    if "{}" in box.example:
        return random.choice(["a tired {}", "the {} at work"])
    if re.search(r"\d\.\d|\d, ?\d", box.value):
        place = random.choice([*re.finditer(r"\d", box.value)]).start()
        return box.value[:place] + random.choice("123456789") + box.value[place + 1 :]
    lines = 2 if "\n" in box.value else 1
    return "\n".join(random.sample([word for word in WORDS if word != box.value], lines))


def unlikely_text(random, box, screen):
    slips = [f"{box.value.strip()}.", f"{random.choice(WORDS)} 🍎", "🍎", " "]
    neighbours = [each.value for each in screen.all("box") if abs(each.number - box.number) == 1]
    return random.choice(slips + 4 * [text for text in neighbours if "secret" not in text])


def some_file(random, tab):
    """No two are alike, and one in six is no picture or table at all."""
    number = random.randrange(10**6)
    if tab == "toy":
        suffix, content = "csv", f"name,x,y\nsecret-row,1,0\nb,0,1\nc,0.{number},0.5".encode()
    else:
        suffix, content = "png", encoded(blotches(number), "PNG")
    if random.random() < 1 / 6:
        number, content = f"broken-{number}", f"broken {number}".encode()
    return {"name": f"secret-{number}.{suffix}", "mimeType": "", "buffer": content}
