"""Rewrite the tables and chart of docs/benchmarks.md: ``python benchmarks/report.py RATIOS.json``."""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path

import matplotlib.pyplot as plt

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"
START, END = "<!-- generated: start -->", "<!-- generated: end -->"
PACKAGES = ["numba", "numpy", "scipy", "pandas", "pyarrow", "polars", "randompack", "mkl-random", "torch", "dask"]
PACKAGES += ["pillow", "opencv-python-headless"]


def paired(rows, kind):
    """Each case's rows, one thread first."""
    cases = defaultdict(list)
    for row in rows:
        if row["kind"] == kind:
            cases[row["family"], row["name"]].append(row)
    return [sorted(pair, key=lambda row: row["threads"]) for pair in cases.values()]


def duration(seconds):
    unit, size = next(pair for pair in [("ms", 1e-3), ("µs", 1e-6), ("ns", 0)] if seconds >= pair[1])
    return f"{float(f'{seconds / (size or 1e-9):.3g}'):g} {unit}"


def digits(number):
    return f"{number:.{0 if number >= 20 else 1 if number >= 3 else 2}f}"


def ratio(row):
    text = digits(row["ratio"])
    return text if row["ratio"] >= row["target"] else f"**{text}**"


def fastest(row):
    return min((time, name) for name, time in row["peers"].items() if time)


def table(header, lines):
    return "\n".join(f"| {' | '.join(cells[: len(header)])} |" for cells in [header, ["---"] * len(header), *lines])


def by_family(items, family_of):
    families = defaultdict(list)
    for item in items:
        families[family_of(item).replace("_", " ").capitalize()].append(item)
    return families.items()


def speed_tables(pairs):
    for family, group in by_family(pairs, lambda pair: pair[0]["family"]):
        lines = []
        for pair in group:
            one = pair[0]
            time, peer = fastest(one)
            numpy = digits(one["peers"]["NumPy"] / one["ours"]) if one["peers"].get("NumPy") else ""
            ratios, targets = (" / ".join(map(show, pair)) for show in (ratio, lambda row: f"{row['target']:g}"))
            each = [duration(seconds / one["elements"]) for seconds in (one["ours"], time)]
            lines.append([one["name"], each[0], f"{peer} {each[1]}", ratios, targets, numpy])
        header = ["Case", "Ours", "Fastest peer", "Ratio", "Target", "To NumPy"]
        yield f"### {family}\n\n" + table(header if any(line[-1] for line in lines) else header[:-1], lines)


def sweep_tables(pairs):
    for family, group in by_family(pairs, lambda pair: pair[0]["family"]):
        ops = defaultdict(dict)
        for pair in group:
            ops[pair[0]["op"]][pair[0]["size"]] = " / ".join(map(ratio, pair))
        sizes = sorted({size for cells in ops.values() for size in cells})
        lines = [[op, *(cells.get(size, "") for size in sizes)] for op, cells in ops.items()]
        yield f"### {family}\n\n" + table(["Case", *(f"{size:,}" for size in sizes)], lines)


def draw_chart(pairs):
    figure, axes = plt.subplots(figsize=(9, 0.16 * len(pairs) + 1), layout="constrained")
    for index, marker, colour in [(-1, "s", "#e08214"), (0, "o", "#2166ac")]:
        label = f"{pairs[0][index]['threads']} thread{'s' * -index}"
        axes.plot([pair[index]["ratio"] for pair in pairs], range(len(pairs)), marker, color=colour, ms=4, label=label)
    axes.axvspan(0.1, 1, color="#f4dada", zorder=0)
    axes.set(xscale="log", xlim=(0.1, None), ylim=(len(pairs), -1), xlabel="times as fast as the fastest peer")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_yticks(range(len(pairs)), [pair[0]["name"] for pair in pairs], fontsize=7)
    axes.tick_params(axis="x", labeltop=True)
    axes.grid(color="#e5e5e5")
    axes.legend()
    figure.savefig(PAGE.with_suffix(".png"), dpi=90)


def main(path):
    run = json.loads(Path(path).read_text())
    speed, sweep = paired(run["rows"], "speed"), paired(run["rows"], "sweep")
    memory = [[row["name"], f"{row['ratio']:.2g}", row["unit"]] for row in run["rows"] if row["kind"] == "memory"]
    versions = ", ".join(f"{name} {run['versions'].get(name, 'absent')}" for name in PACKAGES)
    machine = f"{speed[0][-1]['threads']} cores of an {run['cpu']} ({run['target']}), {run['system']}"
    sizes = "A size counts values, or an image's bytes. The last six kinds of `unique` stop at 1,000,000."
    parts = [
        f"Measured on {machine}, Python {run['python']}, with {versions}.",
        "![Ratio to the fastest peer, for each gated case](benchmarks.png)",
        "## Speed\n\nTimes are for each value, row or image, and they and the last column are on one thread.",
        *speed_tables(speed),
        "## Memory\n\nA call's peak beyond what it returns.",
        table(["Case", "Ratio", "To"], memory),
        f"## Every op at four sizes\n\nRatios on other parameters and data than the gates use. {sizes}",
        *sweep_tables(sweep),
    ]
    generated = "\n\n".join([START, *parts, END])
    PAGE.write_text(re.sub(f"{START}.*{END}", lambda _: generated, PAGE.read_text("utf-8"), flags=re.S), "utf-8")
    draw_chart(speed)


if __name__ == "__main__":
    main(sys.argv[1])
