"""The ways in which users hold one column of Python values. None is a null."""

import importlib.util

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pytest


class _Polars:
    """polars has no wheel for free-threaded Python, so a test is skipped where it first needs it."""

    def __getattr__(self, name):
        if name.startswith(("_", "pytest")):
            raise AttributeError(name)
        return getattr(pytest.importorskip("polars"), name)


pl = _Polars()


def _chunked(column):
    return pa.chunked_array([column[:1], column[1:1], column[1:]])


def _chunked_dictionaries(column):
    return pa.chunked_array([column[:2].dictionary_encode(), column[2:].dictionary_encode()])


def _viewed(column):
    return column.cast({pa.string(): pa.string_view(), pa.binary(): pa.binary_view()}.get(column.type, column.type))


def _pandas_arrow(column):
    return pd.Series(pd.arrays.ArrowExtensionArray(column))


def _categorical(column):
    coded = column.dictionary_encode()
    categories = pd.Index(coded.dictionary.to_pylist(), dtype=object)
    return pd.Series(pd.Categorical.from_codes(coded.indices.fill_null(-1).to_numpy(), categories))


# Each takes an Arrow array, which has a type for every column tried here.
HOLDERS = {
    "list": lambda column: column.to_pylist(),
    "objects": lambda column: np.array(column.to_pylist(), object),
    "arrow": lambda column: column,
    "arrow slice": lambda column: pa.concat_arrays([column] * 3)[len(column) : 2 * len(column)],
    "arrow chunks": _chunked,
    "arrow views": _viewed,
    "arrow dictionary": lambda column: column.dictionary_encode(),
    "arrow dictionary of nulls": lambda column: column.dictionary_encode(null_encoding="encode"),
    "arrow dictionaries": _chunked_dictionaries,
    "arrow runs": lambda column: pc.run_end_encode(pa.concat_arrays([column] * 2))[len(column) :],
    "polars": lambda column: pl.Series(column),
    "polars chunks": lambda column: pl.from_arrow(_chunked(column), rechunk=False),
    "pandas arrow": _pandas_arrow,
    "pandas objects": lambda column: pd.Series(column.to_pylist(), dtype=object),
    "pandas category": _categorical,
}
PYTHON_HOLDERS = "list", "objects", "pandas objects"  # Where None is a value, unless a vocabulary reads it.
TABLES = {
    "dict": lambda table: {name: table[name] for name in table.column_names},
    "arrow": lambda table: table,
    "arrow batch": lambda table: pa.RecordBatch.from_struct_array(table.to_struct_array().combine_chunks()),
    "arrow stream": lambda table: table.to_reader(max_chunksize=3),
    "arrow struct": lambda table: pa.concat_tables([table] * 2).to_struct_array().combine_chunks()[len(table) :],
    "polars": lambda table: pl.from_arrow(table),
    "polars struct": lambda table: pl.from_arrow(table).to_struct(),
    "pandas arrow": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
}
if not importlib.util.find_spec("polars"):
    HOLDERS, TABLES = (
        {name: hold for name, hold in each.items() if "polars" not in name} for each in (HOLDERS, TABLES)
    )
