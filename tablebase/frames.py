"""Polars, or an error where its usual build would crash. Import it from here alone."""

import warnings

from .errors import InputError

__all__ = ["pl"]

with warnings.catch_warnings():
    warnings.filterwarnings("error", "Missing required CPU features", RuntimeWarning)
    try:
        import polars as pl
    except RuntimeWarning:
        raise InputError(
            "this needs Polars, whose usual build is for newer processors than this one. "
            "Run `pip install 'polars[rtcompat]'`."
        ) from None
