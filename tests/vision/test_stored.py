"""Pickles and JSON. The files in stored/ were written by earlier releases, and must always open."""

import contextlib
import hashlib
import json
import pickle
import pickletools
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import fastrand as fr
from fastrand import vision
from tests.vision.oracle import photos

STORED = Path(__file__).parent / "stored"
IMAGES = photos(40, 24)


def every_op():
    moves = [vision.ShearX(0.1, signed=True), vision.ShearY(-0.2, fill=(1, 2, 3)), vision.TranslateX(0.25, mask_fill=0)]
    moves += [vision.TranslateY(pixels=3), vision.Rotate(30, interpolation="bilinear")]
    blends = [vision.Brightness(1.1), vision.Color(0.3, signed=True), vision.Contrast(1.5), vision.Sharpness(2)]
    levels = [vision.Posterize(4), vision.Solarize(99.5), vision.AutoContrast(), vision.Equalize(), vision.Invert()]
    rows = moves, blends, levels, [vision.Identity()]
    own = fr.RandomSelectSubpolicy([[(op, 0.5) for op in row] for row in rows], rng=2**100 + 1)
    published = [vision.AutoAugment("svhn", fill=128), vision.RandAugment(1, 3), vision.TrivialAugmentWide(3)]
    around = [vision.RandomCrop((20, 22), (1, 2)), vision.RandomHorizontalFlip(), vision.RandomVerticalFlip(0.1)]
    return vision.Compose([*around, own, *published, vision.Cutout(5), vision.Normalize((0.1, 0.2, 0.3), 0.5)], rng=7)


def whole_recipe():
    sizes = [vision.Resize((40, 40), "bicubic"), vision.Resize(30, max_size=50, antialias=False), vision.CenterCrop(28)]
    sizes += [vision.RandomResizedCrop((20, 22), (0.2, 0.9), (0.5, 2)), vision.RandomCrop(21, 1, True, 0, "reflect")]
    colours = [vision.ColorJitter(0.4, (0.5, 2), hue=0.1), vision.RandomGrayscale(), vision.RandomSolarize(99, 0.2)]
    colours += [vision.RandomApply([vision.GaussianBlur((3, 5)), vision.Grayscale(3)], 0.3)]
    floats = [vision.Normalize(0.5, 0.25, dtype="float16"), vision.RandomErasing(value="random", inplace=True)]
    mixes = [[(vision.MixUp(alpha=0.2, num_classes=40), 1)], [(vision.CutMix(alpha=2), 1)]]
    return vision.Compose(
        [*sizes, *colours, *floats, vision.ToImage(numpy=True), fr.RandomSelectSubpolicy(mixes)], rng=8
    )


def replayed(policy, plan):
    """A digest of the pixels and labels that a plan gives."""
    y, x, channel = np.indices((24, 24, 3))
    image = (y * 7 + x * x * 3 + channel * 50 + x * y).astype(np.uint8)
    images, labels = policy.batch([image] * len(plan), labels=range(len(plan)), plan=plan)
    mixed = b"" if isinstance(labels, range) else labels.tobytes()
    return hashlib.sha256(np.stack(images).tobytes() + mixed).hexdigest()[:16]


def assert_same(policy, other):
    assert repr(policy) == repr(other)
    assert_array_equal(policy.batch(IMAGES, keys=range(40)), other.batch(IMAGES, keys=range(40)))


def test_round_trips():
    policy = every_op()
    text = policy.to_json() + whole_recipe().to_json()
    assert {name for name in vision.__all__ if f'"{name}"' not in text} == {"Transform", "from_json"}
    assert_same(policy, pickle.loads(pickle.dumps(policy)))
    assert_same(policy, vision.Compose.from_json(policy.to_json()))
    assert vision.from_json(policy.to_json(), rng=3).seed == 3
    assert vision.from_json(vision.AutoAugment().to_json()).seed is None


def test_sub_policies_stay_apart():
    policy = fr.RandomSelectSubpolicy([[(vision.Invert(), 0.1), (vision.Equalize(), 0.2)], [(vision.Posterize(1), 1)]])
    assert [[p for _, p in row] for row in type(policy).from_json(policy.to_json()).policy] == [[0.1, 0.2], [1]]


def test_stored_files_open():
    policy, plan = pickle.loads((STORED / "policy_and_plan.pickle").read_bytes())
    assert_same(policy, every_op())
    assert_same(vision.from_json((STORED / "policy.json").read_bytes()), every_op())
    assert plan.describe(0) == [
        "[0] RandomCrop",
        "[1] RandomHorizontalFlip",
        "[4][8][0] Invert()",
        "[4][8][1] AutoContrast()",
        "[5][0][0][0] Identity()",
        "[6][18][0] Brightness(1)",
        "[7] Cutout",
        "[8] Normalize",
    ]
    assert_array_equal(policy.batch(IMAGES[:4], plan=plan), every_op().batch(IMAGES[:4], plan=plan))


def test_stored_plans_replay_the_pixels_that_they_first_gave():
    policy, plan = pickle.loads((STORED / "policy_and_plan.pickle").read_bytes())
    assert replayed(policy, plan) == "7330462b3bee9fbf"
    assert replayed(policy, pickle.loads((STORED / "plan.pickle").read_bytes())) == "da79151cbefe019c"


def test_a_whole_recipe_is_stored():
    policy, plan = pickle.loads((STORED / "recipe_and_plan.pickle").read_bytes())
    twins = vision.from_json((STORED / "recipe.json").read_bytes()), vision.from_json(policy.to_json())
    for twin in policy, pickle.loads(pickle.dumps(policy)), *twins:
        assert repr(twin) == repr(whole_recipe())
        assert replayed(twin, plan) == "e4c06dc3a6b107c0"


def edited(plan, ops):
    state = plan.__getstate__()
    arrays = [bytes(4), np.array(ops, "<i4").tobytes(), bytes(8 * len(ops))]
    plan.__setstate__(state | {"shape": (1, len(ops)), "arrays": arrays})
    return plan


@pytest.mark.parametrize("ops", [[0, 0], [1, 1], [1, 0], [-1, 1], [0, 2], [-2, 1], [0, 1, 1]], ids=str)
def test_a_damaged_plan_is_refused(ops):
    policy = vision.Compose([vision.Invert(), vision.Normalize(0, 1)])
    for call in lambda plan: policy(IMAGES[0], plan=plan), lambda plan: policy.batch(IMAGES[:1], plan=plan):
        with pytest.raises(ValueError, match="damaged"):
            call(edited(policy.plan(), ops))


def test_a_plan_may_take_one_way_of_each_pick():
    inner = fr.RandomSelectSubpolicy([[(vision.Invert(), 1)], [(vision.Equalize(), 1)]])
    policy = fr.RandomSelectSubpolicy([[(vision.Normalize(0, 1), 1)], [(inner, 1), (inner, 1)]])
    accepted = set()
    for ops in np.ndindex(5, 5):
        with contextlib.suppress(ValueError):
            policy(IMAGES[0], plan=edited(policy.plan(), ops))
            accepted.add(ops)
    assert accepted == {(1, 3), (1, 4), (2, 3), (2, 4)}


def test_a_plan_that_leaves_out_what_an_op_needs_is_refused():
    policy = vision.Compose([vision.Normalize(0, 1), lambda x: x.astype(np.uint8), vision.Invert()])
    with pytest.raises(ValueError, match=r"Invert.*needs uint8"):
        policy(IMAGES[0], plan=edited(policy.plan(), [0, 2]))


def test_pickles_name_only_public_classes():
    policy = every_op()
    policy(IMAGES[0])
    named = {
        text for op, text, _ in pickletools.genops(pickle.dumps((policy, policy.plan(2)), 3)) if op.name == "GLOBAL"
    }
    assert {text.split()[0] for text in named} == {"fastrand", "fastrand.vision"}


class Quarter(vision.Rotate):
    def __init__(self, turns):
        super().__init__(90 * turns)
        self.turns = turns


def test_a_subclass_keeps_its_own_state():
    twin = Quarter.__new__(Quarter)
    twin.__setstate__(Quarter(2).__getstate__())
    assert (twin.turns, twin.degrees) == (2, 180)


def test_a_later_version_is_refused():
    for value in vision.Invert(), vision.Invert().plan():
        with pytest.raises(ValueError, match="upgrade fastrand"):
            value.__setstate__(value.__getstate__() | {"version": 2})


def test_only_built_in_ops_go_into_json():
    with pytest.raises(TypeError, match=r"policy.ops\[1\] is .*flip.*pickle"):
        vision.Compose([vision.Invert(), np.flip]).to_json()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(encoding):
    text = every_op().to_json().replace("\n", "\r\n")
    assert repr(vision.from_json(text.encode(encoding))) == repr(vision.from_json("\ufeff" + text)) == repr(every_op())


def document(policy, **changes):
    return json.dumps({"format": "fastrand.policy", "version": 1, "policy": policy} | changes)


def selecting(*rows):
    return document({"op": "RandomSelectSubpolicy", "policy": rows})


def test_whole_numbers_may_have_a_point():
    policy = vision.from_json(document({"op": "RandomCrop", "size": [4.0, 5e0], "seed": 7.0}, version=1.0))
    assert repr(policy) == "RandomCrop(size=(4, 5), rng=7)"


INVERT = {"op": "Invert"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n "format": ,', "line 2, column 12"),
        ("", "line 1, column 1"),
        ("policy.json", "not JSON.*'policy.json'"),
        (b'{"\xe9"}', "must be Unicode"),
        ("[" * 100_000, "nested too deeply"),
        ("[]", '"format"'),
        (document(INVERT, version=2), "upgrade fastrand"),
        (document(INVERT, version="1"), "version '1'"),
        (document(INVERT, note="x"), "unknown field 'note'"),
        (document([INVERT]), "policy must be an object"),
        (document({}), "policy lacks the field 'op'"),
        (document({"op": "rotat"}), "policy.op is 'rotat'.*did you mean 'Rotate'"),
        (document({"op": ["Plan"]}), "not a built-in op"),
        (document({"op": "Rotate"}), "lacks the field 'degrees'"),
        (document({"op": "Rotate", "degree": 3}), "did you mean 'degrees'"),
        (document({"op": "Rotate", "degrees": True}), "policy.degrees"),
        (document({"op": "RandomResizedCrop", "size": 3, "scale": [False, True]}), "policy.scale"),
        (document({"op": "Resize", "size": 3, "antialias": 1}), "antialias must be True or False"),
        (document({"op": "Rotate", "degrees": 3, "seed": 1e30}), "policy.seed"),
        (document({"op": "Rotate", "degrees": 3}).replace("3", '3, "degrees": 4'), "'degrees' twice"),
        (selecting([[INVERT, 1]], [[{"op": "Posterize", "bits": 9}, 1]]), r"policy.policy\[1\]\[0\]\[0\] .*bits=9"),
        (selecting([[INVERT, 1]], [[INVERT, 50]]), r"policy\[1\]\[0\] must be from 0 to 1"),
        (selecting([["Invert", 1]]), r"policy\[0\]\[0\] must be callable"),
        (selecting([[INVERT, 1]], []), r"policy\[1\] is empty"),
    ],
    ids=lambda value: str(value)[-40:],
)
def test_bad_json(text, message):
    with pytest.raises(ValueError, match=message):
        vision.from_json(text)


def test_from_json_checks_the_class_and_takes_text():
    with pytest.raises(ValueError, match="is Invert, not Compose"):
        vision.Compose.from_json(document(INVERT))
    with pytest.raises(TypeError, match="read_bytes"):
        vision.from_json(STORED / "policy.json")
