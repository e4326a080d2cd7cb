"""Taking bounding boxes through the ops that move pixels."""

from fastrand._core.compile import Address, Array, entry, i64, inline
from fastrand._core.llvm.intrinsics import stack
from fastrand._kernels.image.chain import settle, setup_at, step_of
from fastrand._kernels.image.steps import JOB

# An image's row of `canvases`: its size, where its boxes end, and whether they are kept inside it.
HEIGHT, WIDTH, END, CLAMPS = range(4)


@inline
def _span(box: Array, by_x: float, by_y: float, offset: float, side: int, clamps: int) -> tuple[float, float]:
    """The least and the greatest of one new coordinate, over the corners of a box."""
    low = min(by_x * box[0], by_x * box[2]) + min(by_y * box[1], by_y * box[3]) + offset
    high = max(by_x * box[0], by_x * box[2]) + max(by_y * box[1], by_y * box[3]) + offset
    return (min(max(low, 0.0), side), min(max(high, 0.0), side)) if clamps else (low, high)


@entry
def move(policy: Address, ops: Array, words: Array, canvases: Array, boxes: Array) -> None:
    """Change float64 XYXY boxes in place, by a plan that fits their images."""
    setup, job, start = setup_at(policy), stack(1, JOB)[0], i64(0)
    for row in range(len(ops)):
        canvas = canvases[row]
        job.new_height, job.new_width = canvas[HEIGHT], canvas[WIDTH]
        for k in range(ops.shape[1]):
            step = step_of(setup, i64(1), i64(ops[row, k]))
            if step.place and settle(step, job, words[row, k]):
                for i in range(start, canvas[END]):
                    box = boxes[i]
                    left, right = _span(box, job.xx, job.xy, job.x0, job.new_width, canvas[CLAMPS])
                    top, bottom = _span(box, job.yx, job.yy, job.y0, job.new_height, canvas[CLAMPS])
                    if (box[0] == box[2] or box[1] == box[3]) and left < right and top < bottom:
                        right, bottom = left, top  # Turning a box that was cropped to a line must not bring it back.
                    box[0], box[1], box[2], box[3] = left, top, right, bottom
        start = canvas[END]
