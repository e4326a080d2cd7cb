"""Collects each benchmark's row, prints the table of ratios, and saves it for the docs."""

import importlib.metadata
import json
import os
import platform
from pathlib import Path

import pytest
from cpuinfo import get_cpu_info
from llvmlite.binding import get_host_cpu_name

import fastrand as fr

ROWS = []


def pytest_addoption(parser):
    parser.addoption("--one-thread", action="store_true", help="race on one thread, rather than on all")
    parser.addoption("--sweep", action="store_true", help="also time every op at four sizes")
    parser.addoption("--ratios", type=Path, help="save the rows as JSON, for benchmarks/report.py")


def pytest_configure(config):
    if config.getoption("--one-thread"):
        os.environ["POLARS_MAX_THREADS"] = "1"  # It is read once, at import, so each count needs a process.
        fr.set_num_threads(1)


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--sweep") and not config.getoption("--benchmark-disable"):
        items[:] = [item for item in items if item.originalname != "test_sweep"]
    if config.getoption("--one-thread"):
        items[:] = [item for item in items if "threads" in item.fixturenames]


@pytest.fixture
def record():
    return ROWS.append


@pytest.fixture
def threads():
    return fr.get_num_threads()


def describe(row):
    if row["kind"] == "busy":
        return f"{row['name']}, {row['situation']}, {row['layer']} layer: {row['ratio']:.2f} x the one-thread time"
    if row["kind"] == "loop":
        return f"first-seen unique of {row['name']} in a loop: {row['ratios'][0]:.2f} / {row['ratios'][1]:.2f}"
    if row["kind"] == "memory":
        return f"{row['name']:58} {row['ratio']:8.3f} x {row['unit']} (gate {row['gate']})"
    each = 1e9 / row["elements"]
    peers = ", ".join(f"{name} {f'{time * each:.3g}' if time else 'absent'}" for name, time in row["peers"].items())
    verdict = "  " if row["ratio"] >= row["target"] else " <"
    figures = f"{row['ours'] * each:9.3g} {row['ratio']:7.2f}{verdict} {row['target']:6g} {row['gate']:6g}"
    return f"{row['name']:58} {row['threads']:3} {figures}  {peers}"


def pytest_terminal_summary(terminalreporter, config):
    if ROWS:
        terminalreporter.section("ratios to the fastest peer (times in ns per element; < misses the target)")
        terminalreporter.line(f"{'case':54} threads      ours   ratio   target   gate  peers")
        for row in ROWS:
            terminalreporter.line(describe(row))
    if path := config.getoption("--ratios"):
        machine = {"cpu": get_cpu_info()["brand_raw"], "target": get_host_cpu_name(), "system": platform.system()}
        versions = {each.name.lower().replace("_", "-"): each.version for each in importlib.metadata.distributions()}
        path.write_text(json.dumps({"rows": ROWS, "versions": versions, "python": platform.python_version()} | machine))
