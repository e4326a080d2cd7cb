"""Draw every image op on one photograph.

    python examples/contact_sheet.py [output.jpg]

It needs Pillow, and scikit-image for the photograph: Chelsea the cat, CC0 by Stefan van der Walt.
"""

import sys

from PIL import Image, ImageDraw, ImageFont
from skimage import data

from fastrand import vision

WIDTH, HEIGHT, CAPTION, GAP, COLUMNS = 168, 126, 22, 8, 5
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
    "RandomCrop(size, 24)": vision.RandomCrop((HEIGHT, WIDTH), 24, rng=0),
    "RandomHorizontalFlip(1)": vision.RandomHorizontalFlip(1),
    "RandomVerticalFlip(1)": vision.RandomVerticalFlip(1),
    "Cutout(48)": vision.Cutout(48, rng=0),
    'AutoAugment("imagenet")': vision.AutoAugment("imagenet", rng=0),
}


def main(path="contact_sheet.jpg"):
    photo = Image.fromarray(data.chelsea()).resize((WIDTH, HEIGHT), Image.Resampling.LANCZOS, (20, 0, 420, 300))
    across, down = WIDTH + GAP, HEIGHT + CAPTION + GAP
    sheet = Image.new("RGB", (COLUMNS * across + GAP, len(OPS) // COLUMNS * down + GAP), "white")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(13)
    for i, (caption, op) in enumerate(OPS.items()):
        left, top = GAP + i % COLUMNS * across, GAP + i // COLUMNS * down
        sheet.paste(op(photo), (left, top))
        pen.text((left, top + HEIGHT + 4), caption, "black", font)
    sheet.save(path, quality=82)
    print(f"wrote {path}")


if __name__ == "__main__":
    main(*sys.argv[1:])
