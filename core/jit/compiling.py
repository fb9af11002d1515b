"""Decorators that compile a function with numba, and the cache on disk that they share.

numba does not notice a change to a helper in another file, so the cache's folder is named after the contents of this
package. Nothing here changes a setting of numba's, which other code in the process may rely on.
"""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import CompileResultCacheImpl, FunctionCache, InTreeCacheLocator
from platformdirs import user_cache_dir

F = TypeVar("F", bound=Callable[..., Any])

_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
CACHE = os.path.join(numba.config.CACHE_DIR or user_cache_dir("rrgui"), hashlib.sha256(_SOURCES).hexdigest()[:12])


class _Locator(InTreeCacheLocator):
    def get_cache_path(self) -> str:
        return os.path.join(CACHE, self.get_suitable_cache_subpath(self._py_file))


class _Storage(CompileResultCacheImpl):
    _locator_classes = (_Locator,)


class _Cache(FunctionCache):
    """A cache whose failures only cost time: the kernel is compiled again."""

    _impl_class = _Storage

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except Exception:  # unpickling a damaged file, such as a power cut leaves, can raise anything
            try:
                self.flush()
            except OSError:
                self.disable()
            return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(OSError):  # a full disk
            super().save_overload(*arguments)


def _compiled(function: F, nogil: bool = True, **options: Any) -> F:
    # Kernels never allocate, so they can do without reference counting (_nrt), which would dominate small helpers.
    compiled = numba.njit(function, nogil=nogil, error_model="numpy", _nrt=False, **options)
    with suppress(RuntimeError):  # no folder can be written
        compiled._cache = _Cache(function)
    return cast(F, compiled)


def kernel(function: F) -> F:
    """Compiles with IEEE arithmetic, so that vectorised and scalar loops agree to the bit."""
    return _compiled(function)


def inlined(function: F) -> F:
    """A small kernel that is always inlined into its caller."""
    return _compiled(function, forceinline=True)


def short_kernel(function: F) -> F:
    """A kernel so short that handing the interpreter's lock to another thread and back would take longer."""
    return _compiled(function, nogil=False)


def fastmath_kernel(function: F) -> F:
    """A kernel whose sums may be reordered, which lets dot products vectorise."""
    return _compiled(function, fastmath=True)
