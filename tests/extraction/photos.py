"""Made-up photographs: a scene without words, and a receipt that lies in one."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

RECEIPT = [("Harbour Bakery", ""), ("Rye bread", "4.80"), ("Coffee beans", "18.50"), ("Total", "23.30")]


def scene(seed, size=(2000, 1500)):
    """Patches of light and shade with hard edges, and grain of every coarseness."""
    rng = np.random.default_rng(seed)

    def grain(coarseness):
        small = rng.normal(size=(size[1] // coarseness + 2, size[0] // coarseness + 2)).astype(np.float32)
        return np.asarray(Image.fromarray(small).resize(size, Image.Resampling.BICUBIC))

    rough = grain(400) > 0
    levels = 110 + 25 * grain(300) + 40 * (grain(150) > 0.5) + 3 * grain(2) + rough * (14 * grain(4) + 14 * grain(16))
    return Image.fromarray(levels.clip(0, 255).astype(np.uint8))


def with_receipt(photo, *, letter=36, tilt=4, ink=60, rows=RECEIPT):
    """It lies askew, a little out of focus, and partly in shadow."""
    paper = Image.new("L", (14 * letter, (2 * len(rows) + 2) * letter), 235)
    pen, font = ImageDraw.Draw(paper), ImageFont.load_default(letter)
    for index, (label, amount) in enumerate(rows):
        pen.text((letter, (2 * index + 1) * letter), label, fill=ink, font=font)
        pen.text((13 * letter, (2 * index + 1) * letter), amount, fill=ink, font=font, anchor="ra")
    shaded = Image.fromarray((np.asarray(paper) * np.linspace(1, 0.65, paper.width)).astype(np.uint8))
    lying = shaded.convert("LA").rotate(tilt, Image.Resampling.BICUBIC, expand=True)
    photo = photo.copy()
    photo.paste(lying.getchannel("L"), (photo.width // 3, photo.height // 4), lying.getchannel("A"))
    return photo.filter(ImageFilter.GaussianBlur(letter / 40))
