"""The fence around Numba's private API: nothing outside this folder imports `numba.core`."""
