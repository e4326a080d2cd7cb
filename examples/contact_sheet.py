"""Draw every image op on one photograph, and a mask and boxes through those that move pixels.

    python examples/contact_sheet.py [output.jpg]

It needs Pillow, and scikit-image for the photographs: Chelsea the cat, CC0 by Stefan van der Walt,
and a cup of coffee, CC0 by Rachel Michetti.
"""

import sys

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from skimage import data

from fastrand import vision

WIDTH, HEIGHT, CAPTION, GAP, COLUMNS = 168, 126, 22, 8, 6
SIZE = HEIGHT, WIDTH
OPS = {
    "the original": vision.Identity(),
    "ShearX(0.3)": vision.ShearX(0.3),
    "ShearY(0.3)": vision.ShearY(0.3),
    "TranslateX(0.25)": vision.TranslateX(0.25),
    "TranslateY(0.25)": vision.TranslateY(0.25),
    "Rotate(30)": vision.Rotate(30),
    "Brightness(1.5)": vision.Brightness(1.5),
    "Color(0.1)": vision.Color(0.1),
    "Contrast(1.9)": vision.Contrast(1.9),
    "Sharpness(4)": vision.Sharpness(4),
    "Posterize(2)": vision.Posterize(2),
    "Solarize(128)": vision.Solarize(128),
    "AutoContrast()": vision.AutoContrast(),
    "Equalize()": vision.Equalize(),
    "Invert()": vision.Invert(),
    "ColorJitter(0.4, 0.4, 0.4, 0.3)": vision.ColorJitter(0.4, 0.4, 0.4, 0.3, rng=1),
    "Grayscale()": vision.Grayscale(),
    "GaussianBlur(13, 2)": vision.GaussianBlur(13, 2),
    "Resize(64)": vision.Resize(64),
    "RandomResizedCrop(size)": vision.RandomResizedCrop(SIZE, rng=3),
    "CenterCrop(96)": vision.CenterCrop(96),
    "RandomCrop(size, 24)": vision.RandomCrop(SIZE, 24, rng=0),
    "RandomHorizontalFlip(1)": vision.RandomHorizontalFlip(1),
    "RandomVerticalFlip(1)": vision.RandomVerticalFlip(1),
    "Cutout(48)": vision.Cutout(48, rng=0),
    'RandomErasing(1, "random")': vision.RandomErasing(1, value="random", rng=0),
    'AutoAugment("imagenet")': vision.AutoAugment("imagenet", rng=0),
    "RandAugment()": vision.RandAugment(rng=1),
}
MIXES = {
    "MixUp()": vision.MixUp(alpha=20, num_classes=2, rng=0),
    "CutMix()": vision.CutMix(alpha=20, num_classes=2, rng=0),
}
ANNOTATED = {
    "instance masks and boxes": vision.Identity(),
    **{name: OPS[name] for name in ("Rotate(30)", "ShearX(0.3)", "RandomResizedCrop(size)", "RandomCrop(size, 24)")},
    "RandomHorizontalFlip(1)": OPS["RandomHorizontalFlip(1)"],
}
BOXES = np.float32([[48, 35, 79, 62], [113, 45, 136, 69], [88, 92, 116, 114]])  # The eyes and the nose.
TINTS = (0, 255, 255), (255, 255, 0), (255, 0, 255)


def annotated(op, photo):
    """The result, with each instance tinted and its box drawn."""
    y, x = np.indices(SIZE) + 0.5
    ovals = [np.hypot((2 * x - a - c) / (c - a), (2 * y - b - d) / (d - b)) < 1 for a, b, c, d in BOXES]
    image, masks, boxes = op(photo, np.array(ovals), boxes=BOXES, key=5)
    for mask, box, tint in zip(masks, boxes, TINTS, strict=True):
        image.paste(tint, mask=Image.fromarray(mask * np.uint8(90)))
        if (box[2:] > box[:2]).all():
            ImageDraw.Draw(image).rectangle(box.tolist(), outline=tint)
    return image


def main(path="contact_sheet.jpg"):
    cat = Image.fromarray(data.chelsea()).resize((WIDTH, HEIGHT), Image.Resampling.LANCZOS, (20, 0, 420, 300))
    cup = vision.Compose([vision.Resize(HEIGHT), vision.CenterCrop(SIZE)])(data.coffee())
    tiles = [(caption, op(cat)) for caption, op in OPS.items()]
    tiles += [(caption, Image.fromarray(op([cat, cup], [0, 1])[0][0])) for caption, op in MIXES.items()]
    tiles += [(caption, annotated(op, cat)) for caption, op in ANNOTATED.items()]
    across, down = WIDTH + GAP, HEIGHT + CAPTION + GAP
    sheet = Image.new("RGB", (COLUMNS * across + GAP, len(tiles) // COLUMNS * down + GAP), "white")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(12)
    for i, (caption, tile) in enumerate(tiles):
        left, top = GAP + i % COLUMNS * across, GAP + i // COLUMNS * down
        sheet.paste(tile, (left, top))
        pen.text((left, top + HEIGHT + 4), caption, "black", font)
    sheet.save(path, quality=82)
    print(f"wrote {path}")


if __name__ == "__main__":
    main(*sys.argv[1:])
