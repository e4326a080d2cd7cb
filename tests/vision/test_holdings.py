"""Types, layouts, strides, masks and `out`."""

import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from PIL import Image

import fastrand as fr
from fastrand import vision
from fastrand._core import objects
from tests.support.holdings import HOLDINGS
from tests.support.process import run_python
from tests.vision.oracle import noise, photos, pillow

POLICY = vision.Compose([vision.RandomCrop((18, 21), 3), vision.RandomHorizontalFlip(), vision.RandAugment()], rng=0)
TO_FLOAT = vision.Compose([POLICY, vision.Normalize((0.1, 0.2, 0.3), 0.5)], rng=0)
IMAGES, KEYS = photos(24, 20, 27), range(24)
MASKS = np.random.default_rng(0).integers(0, 20, IMAGES.shape[:3], np.uint8)


@pytest.fixture(scope="module")
def expected():
    return POLICY.batch(IMAGES, masks=MASKS, keys=KEYS)


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.mark.parametrize("holding", HOLDINGS)
def test_arrays_as_users_hold_them(expected, holding):
    images, masks = HOLDINGS[holding](IMAGES), HOLDINGS[holding](MASKS.astype(np.int16))
    np.testing.assert_equal(POLICY.batch(images, masks=masks, keys=KEYS), expected)
    np.testing.assert_equal(POLICY.batch(list(images), masks=masks, keys=KEYS)[0], list(expected[0]))
    for _ in range(2):  # A second call may take a shortcut.
        assert_array_equal(POLICY(images[5], key=5), expected[0][5], strict=True)
    assert_array_equal(images, IMAGES)
    assert_array_equal(masks, MASKS)


def test_nested_lists(expected):
    np.testing.assert_equal(POLICY(IMAGES[5].tolist(), MASKS[5].tolist(), key=5), (expected[0][5], expected[1][5]))


@pytest.mark.parametrize("policy", [POLICY, TO_FLOAT], ids=["uint8", "float32"])
def test_tensors_of_any_strides(torch, policy):
    wanted, wanted_masks = policy.batch(IMAGES, masks=MASKS, keys=KEYS)
    wanted, last = torch.from_numpy(wanted).permute(0, 3, 1, 2), torch.from_numpy(IMAGES).permute(0, 3, 1, 2)
    gapped = last.contiguous().repeat_interleave(2, -1)[..., ::2]
    for images in last, last.contiguous(), gapped, torch.nn.functional.pad(last.contiguous(), (0, 5))[..., :-5]:
        results, masks = policy.batch(images, masks=torch.from_numpy(MASKS).long()[:, None], keys=KEYS)
        assert torch.equal(results, wanted) and results.dtype == wanted.dtype
        assert results.is_contiguous(memory_format=torch.channels_last if images is last else torch.contiguous_format)
        assert masks.dtype == torch.int64 and torch.equal(masks[:, 0], torch.from_numpy(wanted_masks))
        assert torch.equal(policy(images[3], key=3), wanted[3])
        assert torch.equal(torch.stack(policy.batch(list(images), keys=KEYS)), wanted)
        out = torch.empty(wanted.shape, dtype=wanted.dtype)
        assert policy.batch(images, keys=KEYS, out=out) is out and torch.equal(out, wanted)
    assert torch.equal(policy(torch.from_numpy(IMAGES[3]), key=3, layout="HWC"), wanted[3].permute(1, 2, 0))


def test_layouts(expected):
    planes = IMAGES.transpose(0, 3, 1, 2).copy()
    for layout in "CHW", "NCHW":
        assert_array_equal(POLICY.batch(planes, keys=KEYS, layout=layout), expected[0].transpose(0, 3, 1, 2))
    grey = POLICY.batch(IMAGES[..., 0], keys=KEYS)
    assert_array_equal(POLICY.batch(IMAGES[..., :1], keys=KEYS), grey[..., None], strict=True)
    assert_array_equal(POLICY.batch(planes[:, :1], keys=KEYS, layout="CHW"), grey[:, None], strict=True)
    assert_array_equal(vision.Invert().batch(IMAGES[0], layout="HW"), ~IMAGES[0])


def test_pil_images(expected):
    mask = Image.fromarray(MASKS[2])
    mask.putpalette(list(range(255, -1, -1)) * 3)
    image, moved = POLICY(Image.fromarray(IMAGES[2]), mask, key=2)
    assert (image.mode, moved.mode, moved.getpalette()) == ("RGB", "P", mask.getpalette())
    np.testing.assert_equal((np.asarray(image), np.asarray(moved)), (expected[0][2], expected[1][2]))
    grey = POLICY(Image.fromarray(IMAGES[2, ..., 0]), key=2)
    grey.putpixel((0, 0), 1)
    assert grey.mode == "L"
    assert_array_equal(TO_FLOAT(Image.fromarray(IMAGES[2]), key=2), TO_FLOAT(IMAGES[2], key=2), strict=True)
    for mode in "1", "I", "I;16", "F":
        assert vision.Rotate(9, mask_fill=0)(image, moved.convert("L").convert(mode))[1].mode == mode


@pytest.mark.parametrize("size", [(301, 403), (2100, 2101)], ids=["one block", "several"])
def test_large_pil_images(size, tmp_path):
    array = noise(*size, 3)
    Image.fromarray(array).save(tmp_path / "image.ppm")
    with Image.open(tmp_path / "image.ppm") as unloaded:
        for image in Image.fromarray(array), unloaded:
            assert_array_equal(vision.Invert()(image), ~array)
            image.putpixel((0, 0), 0)


def test_a_list_may_mix_sizes_channels_and_types(use_threads):
    use_threads(2)
    items = [photos(1, 16 + 3 * i, 50 - i)[0] for i in range(12)]
    items[3], items[4], items[7] = items[3][..., 0], Image.fromarray(items[4]), items[7][::-1]
    policy = vision.RandAugment(rng=0)
    for key, (item, result) in enumerate(zip(items, policy.batch(items, keys=range(12)), strict=True)):
        assert type(result) is type(item)
        assert_array_equal(result, policy(item, key=key))


@pytest.mark.parametrize("policy", [POLICY, TO_FLOAT], ids=["uint8", "float32"])
@pytest.mark.parametrize("holding", ["strided", "reversed", "fortran", "unaligned"])
def test_out_of_any_strides(policy, holding):
    items = [photos(1, 16 + i, 50 - i)[0] for i in KEYS]
    for images in IMAGES, items:
        wanted = np.stack(policy.batch(images, keys=KEYS))
        out = HOLDINGS[holding](np.zeros_like(wanted))
        assert policy.batch(images, keys=KEYS, out=out) is out
        assert_array_equal(out, wanted)


@pytest.mark.parametrize("dtype", [bool, "u1", "i2", "f4", "i8"])
def test_a_mask_follows_the_geometry_alone(dtype):
    image, fill = photos(1, 37, 45)[0], {bool: 0, "u1": 255}.get(dtype, -100)
    labels = np.random.default_rng(1).integers(0, 200, image.shape[:2], np.uint8)
    mask, turn = labels.astype(dtype), vision.Rotate(25, interpolation="bilinear", mask_fill=fill)
    moving = [turn, vision.ShearX(0.2, mask_fill=fill), vision.TranslateY(0.2, mask_fill=fill)]
    ops = [vision.Invert(), *moving, vision.Equalize(), vision.RandomHorizontalFlip(1), vision.Normalize(0, 1)]
    for name, magnitude in ("Rotate", 25), ("ShearX", 0.2), ("TranslateY", 0.2):
        labels = pillow(name, labels, magnitude, fill=255)
    wanted = np.where(labels == 255, fill, labels.astype(int)).astype(dtype)[:, ::-1]
    assert_array_equal(vision.Compose(ops)(image, mask)[1], wanted, strict=True)


def test_a_mask_gets_the_same_draws_as_its_image():
    ops = [vision.RandomCrop(16, 5, fill=255), vision.RandomVerticalFlip(), vision.ShearY(1, signed=True, fill=255)]
    assert_array_equal(*vision.Compose(ops).batch(MASKS, masks=MASKS))


def test_a_grey_image_gets_the_grey_level_of_a_fill():
    level = Image.new("RGB", (1, 1), (124, 116, 104)).convert("L").getpixel((0, 0))
    for make in vision.TranslateX, lambda _, **fill: vision.Cutout(99, **fill):
        assert (make(1, fill=(124, 116, 104))(MASKS[0]) == level).all()
        assert not make(1, fill=None)(IMAGES[0]).any()


def test_a_subclass_of_tensor_comes_back(torch):
    class Photo(torch.Tensor):
        pass

    class Mask(torch.Tensor):
        pass

    images, masks = (
        torch.from_numpy(IMAGES).permute(0, 3, 1, 2).as_subclass(Photo),
        torch.from_numpy(MASKS).as_subclass(Mask),
    )
    for policy in TO_FLOAT, vision.Compose([POLICY, lambda *row: row]):
        for results in policy(images[0], masks[0]), policy.batch(images, masks=masks):
            assert [type(result) for result in results] == [Photo, Mask]


def test_an_unpickled_image_takes_the_shortcut():
    image, op = pickle.loads(pickle.dumps(IMAGES[0])), vision.Invert()
    op(image)
    assert_array_equal(op._runner.shortcut.take(image, op._seed, None), ~image)


def test_a_wrong_guess_at_numpys_layout_is_noticed():
    for error in -8, 8:
        with pytest.raises(ImportError, match="cannot read the arrays"):
            objects.check_layout(error)


def test_empty_batches():
    assert TO_FLOAT.batch(IMAGES[:0]).shape == (0, 18, 21, 3) and TO_FLOAT.batch(IMAGES[:0]).dtype == np.float32
    assert POLICY.batch(IMAGES[:0], masks=MASKS[:0], keys=[])[1].shape == (0, 18, 21)
    assert POLICY.batch([]) == []


def test_a_result_never_shares_memory_with_its_input():
    for op in vision.Identity(), vision.RandomHorizontalFlip(0), vision.RandAugment(0):
        for _ in range(2):
            assert_array_equal(result := op(IMAGES[0]), IMAGES[0])
            assert not np.shares_memory(result, IMAGES)


def test_python_threads_share_a_policy(expected):
    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(list(pool.map(lambda key: POLICY(IMAGES[key], key=key), KEYS)), expected[0])


ROTATE = vision.Rotate(10)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: ROTATE(IMAGES[0] / 255), TypeError, "image must be uint8, not float64"),
        (lambda: ROTATE(np.zeros((5, 5, 4), np.uint8)), ValueError, "1 or 3 channels.* has 4"),
        (lambda: ROTATE(np.zeros((3, 8, 8), np.uint8)), ValueError, "layout="),
        (lambda: ROTATE(np.zeros((0, 8), np.uint8)), ValueError, "0 by 8"),
        (lambda: ROTATE(np.broadcast_to(np.uint8(0), (10**5, 10**5))), ValueError, "100000 by 100000"),
        (lambda: ROTATE(IMAGES), ValueError, "use .batch"),
        (lambda: ROTATE("cat.png"), ValueError, "image has shape"),
        (lambda: ROTATE([[300]]), ValueError, "outside 0 to 255"),
        (lambda: ROTATE(Image.new("RGBA", (4, 4))), ValueError, "mode RGBA"),
        (lambda: ROTATE(Image.new("P", (4, 4))), ValueError, "mode P"),
        (lambda: ROTATE(np.ma.masked_greater(IMAGES[0], 9)), ValueError, "masked"),
        (lambda: ROTATE(IMAGES[0], layout="WHC"), ValueError, "layout='WHC'"),
        (lambda: ROTATE(IMAGES[0], MASKS[0, 1:]), ValueError, "mask is 19 by 27, but image is 20 by 27"),
        (lambda: ROTATE(IMAGES[0], IMAGES[0]), ValueError, "mask must have 1 channel"),
        (lambda: ROTATE(IMAGES[0], MASKS[0].astype("i1")), ValueError, "mask_fill=255.*int8"),
        (lambda: ROTATE(IMAGES[0], 7), TypeError, "no mask; if it is a label, keep it out of the call"),
        (lambda: ROTATE.batch(IMAGES, masks=np.arange(24)), TypeError, "pass it as labels="),
        (lambda: ROTATE(IMAGES[0], MASKS[0] * 1j), TypeError, "mask must hold"),
        (lambda: TO_FLOAT(MASKS[0]), ValueError, "Normalize has values for 3 channels"),
        (lambda: POLICY(IMAGES[0], MASKS[0], MASKS[0]), TypeError, "not 3 columns"),
        (lambda: POLICY.batch([IMAGES[0], IMAGES[0, :9]]), ValueError, r"RandomCrop is larger.*images\[1\] \(9 by 27"),
        (lambda: ROTATE.batch(IMAGES[0]), ValueError, "call the policy for one image"),
        (lambda: ROTATE.batch([IMAGES[0], IMAGES[0] * 1.0]), TypeError, r"images\[1\] must be uint8"),
        (lambda: ROTATE.batch(IMAGES, masks=MASKS[1:]), ValueError, "masks has 23 rows"),
        (lambda: ROTATE.batch(IMAGES, masks=list(MASKS[:, 1:])), ValueError, r"masks\[0\] is 19 by 27"),
        (lambda: ROTATE.batch(IMAGES, out=IMAGES), ValueError, "out overlaps"),
        (lambda: ROTATE.batch(IMAGES[..., 0], masks=MASKS, out=MASKS), ValueError, "out overlaps masks"),
        (lambda: ROTATE.batch(IMAGES, out=IMAGES[1:].copy()), ValueError, "out has shape"),
        (lambda: ROTATE.batch(IMAGES, out=IMAGES * 1.0), TypeError, "out has dtype"),
        (lambda: ROTATE.batch(IMAGES, out=HOLDINGS["read-only"](IMAGES)), ValueError, "read-only"),
        (lambda: ROTATE.batch(IMAGES, out=[]), TypeError, "out must be"),
        (lambda: ROTATE.batch([IMAGES[0], MASKS[0]], out=IMAGES[:2].copy()), ValueError, "layout or channels"),
        (lambda: fr.RandomSelectSubpolicy([[(POLICY, 0.5)]], rng=0).batch(IMAGES), ValueError, r"list\(images\)"),
    ],
)
def test_bad_inputs(call, error, message):
    ROTATE(IMAGES[0])
    with pytest.raises(error, match=message):
        call()


WILD = st.one_of(st.floats(), st.floats(-2, 2), st.integers(-3, 300))
SIDES = st.one_of(st.integers(1, 40), st.tuples(st.integers(1, 40), st.integers(1, 40)))
EDGES = st.fixed_dictionaries({"interpolation": st.sampled_from(["nearest", "bilinear"]), "signed": st.booleans()})
OPS = st.one_of(
    st.tuples(st.sampled_from(["Rotate", "ShearX", "ShearY", "TranslateX", "TranslateY"]), st.tuples(WILD), EDGES),
    st.tuples(
        st.sampled_from(["Color", "Contrast", "Sharpness", "Brightness", "Solarize"]), st.tuples(WILD), st.just({})
    ),
    st.tuples(st.just("RandomCrop"), st.tuples(SIDES, SIDES), st.just({})),
    st.tuples(st.sampled_from(["Cutout", "Resize", "RandomResizedCrop", "CenterCrop"]), st.tuples(SIDES), st.just({})),
    st.tuples(st.just("GaussianBlur"), st.tuples(st.sampled_from([1, 3, 9]), WILD), st.just({})),
    st.tuples(st.just("ColorJitter"), st.tuples(WILD, WILD), st.just({"hue": 0.5})),
    st.tuples(
        st.sampled_from(["Equalize", "AutoContrast", "RandomHorizontalFlip", "Grayscale", "RandomErasing"]),
        st.just(()),
        st.just({}),
    ),
)


@settings(max_examples=400)
@given(
    st.lists(OPS, min_size=1, max_size=3),
    st.tuples(st.integers(1, 3), st.integers(1, 40), st.integers(1, 40), st.sampled_from([1, 3])),
    st.permutations(range(4)),
    st.tuples(*[st.sampled_from([1, 1, -1, 2])] * 4),
)
def test_odd_inputs_give_the_plain_result_or_a_clear_error(specs, shape, order, steps):
    memory = np.random.default_rng(0).integers(0, 256, [shape[axis] * abs(steps[axis]) for axis in order], np.uint8)
    images = memory.transpose(np.argsort(order))[tuple(slice(None, None, step) for step in steps)]
    try:
        policy = vision.Compose([getattr(vision, name)(*values, **options) for name, values, options in specs], rng=0)
        results, masks = policy.batch(images, masks=images[..., 0], keys=range(len(images)))
    except ValueError as error:
        assert " must be " in str(error) or "add padding" in str(error)
        return
    for key, image in enumerate(images):
        np.testing.assert_equal(policy(image.copy(), image[..., 0].copy(), key=key), (results[key], masks[key]))
        assert_array_equal(policy(image.copy(), key=key), results[key])


@pytest.mark.skipif(sys.platform == "win32", reason="needs mprotect")
def test_nothing_is_touched_beyond_an_image():
    # Kernels follow raw addresses, which bounds checks cannot see. Here a stray one kills the process.
    code = """
        import ctypes, itertools, mmap
        import numpy as np
        from fastrand import vision as v

        def fenced(pages=2):
            memory = np.frombuffer(mmap.mmap(-1, (pages + 2) * mmap.PAGESIZE), np.uint8)
            for fence in memory[: mmap.PAGESIZE], memory[-mmap.PAGESIZE :]:
                assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(fence.ctypes.data), mmap.PAGESIZE, 0) == 0
            return memory[mmap.PAGESIZE : -mmap.PAGESIZE]

        ops = [v.Rotate(d, interpolation=i) for d in (3, 180, 90) for i in ("nearest", "bilinear")]
        ops += [v.ShearX(0.1), v.TranslateX(-0.3), v.Color(2), v.Contrast(2), v.Sharpness(2), v.Brightness(2)]
        ops += [v.Equalize(), v.AutoContrast(), v.RandomHorizontalFlip(1), v.Cutout(3), v.Invert()]
        ops += [v.ColorJitter(hue=0.3), v.RandomGrayscale(1), v.GaussianBlur(5, 2), v.RandomErasing(1, value="random")]
        source, target, calls = fenced(), fenced(), 0
        source[:] = np.random.default_rng(0).integers(0, 256, len(source))
        for op, *shape in itertools.product(ops, [1], [1, 2, 3, 16, 33], [1, 2, 5, 16, 17, 64, 70], [1, 3]):
            for end in slice(np.prod(shape)), slice(-np.prod(shape), None):
                op.batch(source[end].reshape(shape), out=target[end].reshape(shape))
                calls += 1
        sizes = itertools.product([1, 7, 33], [1, 5, 17, 70], [1, 3], [1, 6, 35], [1, 6, 16, 65])
        for (*old, channels, tall, wide), mode in itertools.product(sizes, ["nearest", "bilinear", "bicubic"]):
            before, after = (1, *old, channels), (1, tall, wide, channels)
            for ends in lambda size: slice(size), lambda size: slice(-size, None):
                image, out = source[ends(np.prod(before))].reshape(before), target[ends(np.prod(after))].reshape(after)
                v.Resize((tall, wide), mode).batch(image, out=out)
                calls += 1
        print(calls)
    """
    assert run_python(code) == "4668"
