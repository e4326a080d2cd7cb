"""Rewrite the tables of docs/benchmarks.md and docs/figures.md: ``python benchmarks/report.py RATIOS.json...``.

A later file's rows replace an earlier one's, so a part can be measured again alone.
"""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"
START, END = "<!-- generated: start -->", "<!-- generated: end -->"
PACKAGES = ["numba", "numpy", "scipy", "pandas", "pyarrow", "polars", "randompack", "mkl-random", "torch", "dask"]
PACKAGES += ["duckdb", "pillow", "opencv-python-headless", "albumentations"]
IDENTITY = "kind", "family", "name", "threads", "situation", "layer"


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


def speed_table(pairs):
    lines = []
    for pair in pairs:
        one = pair[0]
        time, peer = fastest(one)
        ratios, targets = (" / ".join(map(show, pair)) for show in (ratio, lambda row: f"{row['target']:g}"))
        ours, theirs = (duration(seconds / one["elements"]) for seconds in (one["ours"], time))
        lines.append([one["name"], ours, f"{peer} {theirs}", ratios, targets])
    return table(["Case", "Ours", "Fastest peer installed", "Ratio", "Target"], lines)


def is_loss(pair):
    """Slower than a peer and short of its target."""
    return any(row["ratio"] < min(row["target"], 1) for row in pair)


def busy_table(rows):
    jobs = defaultdict(dict)
    for row in rows:
        name = row["name"] if row["layer"] == "default" else f"{row['name']}, on {row['layer']}"
        jobs[name][row["situation"]] = (
            f"{row['ratio']:.2f}" if row["ratio"] <= row["gate"] else f"**{row['ratio']:.2f}**"
        )
    situations = list(dict.fromkeys(row["situation"] for row in rows))
    lines = [[name, *(cells.get(situation, "") for situation in situations)] for name, cells in jobs.items()]
    return table(["Job", *map(str.capitalize, situations)], lines)


def loop_table(rows):
    cells = [" / ".join(ratio(row | {"ratio": value}) for value in row["ratios"]) for row in rows]
    return table([row["name"] for row in rows], [cells])


def sweep_tables(pairs):
    for family, group in by_family(pairs, lambda pair: pair[0]["family"]):
        ops = defaultdict(dict)
        for pair in group:
            ops[pair[0]["op"]][pair[0]["size"]] = " / ".join(map(ratio, pair))
        sizes = sorted({size for cells in ops.values() for size in cells})
        lines = [[op, *(cells.get(size, "") for size in sizes)] for op, cells in ops.items()]
        yield f"### {family}\n\n" + table(["Case", *(f"{size:,}" for size in sizes)], lines)


def rewrite(name, parts):
    page, generated = DOCS / name, "\n\n".join([START, *parts, END])
    page.write_text(re.sub(f"{START}.*{END}", lambda _: generated, page.read_text("utf-8"), flags=re.S), "utf-8")


def main(*paths):
    runs = [json.loads(Path(path).read_text()) for path in paths]
    run, rows = runs[-1], {tuple(map(row.get, IDENTITY)): row for each in runs for row in each["rows"]}.values()
    speed, sweep = paired(rows, "speed"), paired(rows, "sweep")
    busy, loops, memory = ([row for row in rows if row["kind"] == kind] for kind in ("busy", "loop", "memory"))
    headlines = [pair for pair in speed if pair[0]["headline"]]
    losses = [pair for pair in speed if is_loss(pair) and pair not in headlines]
    others = by_family([pair for pair in speed if pair not in headlines + losses], lambda pair: pair[0]["family"])
    versions = ", ".join(f"{name} {run['versions'].get(name, 'absent')}" for name in PACKAGES)
    machine = f"{speed[0][-1]['threads']} cores of an {run['cpu']} ({run['target']}), {run['system']}"
    swept_losses = sum(map(is_loss, sweep))
    short = [
        f"Measured on {machine}, Python {run['python']}, with {versions}.",
        "## Headlines",
        speed_table(headlines),
        "## In a loop, and on a busy machine",
        "Mean time with the default threads over mean time on one, so **lower is better**. The limit is 1.05 on an "
        "idle machine, and otherwise 1.25.",
        busy_table(busy),
        "First-seen `unique` with the inverse, as times the speed of `pandas.factorize`. The target is 2.5.",
        loop_table(loops),
        "## Losses",
        f"These gated cases are slower than a peer and miss their target. So do {swept_losses} of the {len(sweep)} "
        "cells of [the sweep](figures.md#every-op-at-four-sizes).",
        speed_table(losses),
    ]
    full = [
        "## Speed",
        *(f"### {family}\n\n{speed_table(group)}" for family, group in others),
        "## Memory\n\nA call's peak beyond what it returns, counting the working memory that is kept for the next.",
        table(["Case", "Ratio", "To"], [[row["name"], f"{row['ratio']:.2g}", row["unit"]] for row in memory]),
        "## Every op at four sizes\n\nRatios with all threads, on other parameters and data than the gates use. "
        "A size counts values, or an image's bytes. The target is 1, or lower for ten values.",
        *sweep_tables(sweep),
    ]
    rewrite("benchmarks.md", short)
    rewrite("figures.md", full)


if __name__ == "__main__":
    main(*sys.argv[1:])
