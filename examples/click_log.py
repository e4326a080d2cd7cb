"""Prepare a Parquet click log for training, and time it beside polars.

It streams the log to count item ids and page names, both with nulls; drops the rare ones; encodes
the held-out rows; and splits those by label. It needs pyarrow and polars.
"""

import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

import fastrand as fr

ROWS, HELD_OUT, BATCH = 4_000_000, 1_000_000, 1_000_000
COLUMNS, MIN_COUNT, TEST_SHARE = ["item", "page"], 5, 0.2


def write_log(path, rows, rng):
    pages = pa.array([f"/shop/{number:x}/reviews" for number in range(100_000)])
    table = {
        "item": pa.array(rng.zipf(1.15, rows) * 7919, mask=rng.random(rows) < 0.02),
        "page": pages.take(pa.array(rng.zipf(1.2, rows) % len(pages), mask=rng.random(rows) < 0.05)),
        "label": rng.choice(3, rows, p=[0.9, 0.09, 0.01]),
    }
    pq.write_table(pa.table(table), path, row_group_size=BATCH)


def with_fastrand(log, held_out):
    """The code of each held-out row in each column, or -1; and the rows of the test split."""
    vocabularies = {name: fr.Vocabulary() for name in COLUMNS}
    for batch in pq.ParquetFile(log).iter_batches(BATCH, columns=COLUMNS):
        for name, vocabulary in vocabularies.items():
            vocabulary.update(batch[name])
    rows = pq.read_table(held_out)
    codes = {name: each.prune(min_count=MIN_COUNT).encode(rows[name]) for name, each in vocabularies.items()}
    return codes, fr.sample_groups(rows["label"], fraction=TEST_SHARE, rng=0)


def with_polars(log, held_out):
    rows, codes = pl.read_parquet(held_out).with_row_index(), {}
    for name in COLUMNS:
        counts = pl.scan_parquet(log).select(name).drop_nulls().group_by(name, maintain_order=True).len()
        kept = counts.filter(pl.col("len") >= MIN_COUNT).sort("len", descending=True, maintain_order=True)
        joined = rows.lazy().join(kept.with_row_index("code"), on=name, how="left", maintain_order="left")
        codes[name] = joined.select(pl.col("code").cast(pl.Int64).fill_null(-1)).collect()["code"].to_numpy()
    test = rows.group_by("label").agg(pl.col("index").sample(fraction=TEST_SHARE, seed=0))
    return codes, np.sort(np.concatenate(test["index"].to_list()))


def main(rows=ROWS, held_out_rows=HELD_OUT):
    with tempfile.TemporaryDirectory() as folder:
        paths, rng, results = (
            [Path(folder, name) for name in ("log.parquet", "held_out.parquet")],
            fr.default_rng(0),
            [],
        )
        write_log(paths[0], rows, rng)
        write_log(paths[1], held_out_rows, rng)
        for name, prepare in ("fastrand", with_fastrand), ("polars", with_polars):
            prepare(*paths)  # The first call loads or compiles kernels.
            start = time.perf_counter()
            codes, test = prepare(*paths)
            elapsed = time.perf_counter() - start
            known = ", ".join(f"{np.mean(codes[column] >= 0):.1%} of {column}s" for column in COLUMNS)
            print(f"{name:8} knows {known}; {test.size} test rows; {elapsed * 1e3:.0f} ms")
            results.append((codes, test))
    return results


if __name__ == "__main__":
    main()
