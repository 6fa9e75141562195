"""DuckDB, or an error where its build would crash. Import it from here alone."""

import ctypes
from contextlib import suppress

from .errors import InputError

__all__ = ["duckdb"]

_BMI1_AVX2_BMI2 = 1 << 3 | 1 << 5 | 1 << 8


def _would_crash() -> bool:
    """Asks glibc, as <sys/platform/x86.h> does: numpy knows too, but is slow to import."""
    with suppress(OSError, AttributeError, TypeError):
        features = ctypes.CDLL(None)["__x86_get_cpuid_feature_leaf"]
        features.restype = ctypes.POINTER(ctypes.c_uint32)
        if ~features(1)[5] & _BMI1_AVX2_BMI2:  # the usable bits of EBX, in CPUID's leaf 7
            from importlib import metadata

            return not metadata.version("duckdb").startswith("1.")
    return False


if _would_crash():
    raise InputError(
        "this needs DuckDB, whose version 2 is for newer processors than this one. "
        "Run `pip install 'duckdb<2'`."
    )

import duckdb  # noqa: E402
