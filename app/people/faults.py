"""Failures of the sign-in store, as those who use a brain expect them."""

from collections.abc import Iterator
from contextlib import contextmanager

from auth.errors import AuthError, StoreUnavailable
from brain.errors import Unavailable


@contextmanager
def explained(kind: type[AuthError] = AuthError) -> Iterator[None]:
    try:
        yield
    except kind as error:
        code = error.code if isinstance(error, StoreUnavailable) else "unavailable"
        raise Unavailable(code, error.detail, error.hint) from error
