"""How kernels are compiled, and the only compiled helpers that kernels in other files may call.

numba's cache does not notice a change to a helper in another file, so the cache's folder is named after this file's
contents.
"""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from platformdirs import user_cache_dir

F = TypeVar("F", bound=Callable[..., Any])

numba.config.CACHE_DIR = os.path.join(
    os.environ.get("NUMBA_CACHE_DIR") or user_cache_dir("rrgui"),
    hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:12],
)

GOLDEN = np.uint64(0x9E3779B97F4A7C15)
BASE = np.uint64(0xD1342543DE82EF95)


class _Cache(FunctionCache):
    def save_overload(self, *arguments: Any) -> None:
        with suppress(OSError):  # on a full disk, it is just compiled again next time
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


@inlined
def scramble(z: np.uint64) -> np.uint64:
    """The output function of the SplitMix64 generator."""
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@inlined
def bits(key: np.uint64, number: int) -> np.uint64:
    """The 64 random bits at an address. They can serve as a key in turn."""
    return scramble(key + np.uint64(number + 1) * GOLDEN)


@inlined
def uniform(key: np.uint64, number: int) -> float:
    """Draw `number` of the sequence `key`, in [0, 1)."""
    return float(np.int64(bits(key, number) >> np.uint64(11))) * 2.0**-53


@inlined
def extended(fingerprint: np.uint64, unit: int) -> np.uint64:
    """The 64-bit fingerprint of a segment, from that of the segment without its last unit (0 for none)."""
    return fingerprint * BASE + bits(GOLDEN, unit)


@inlined
def slot(table: np.ndarray, key: np.uint64) -> int:
    """Where `key` is, or would go, in a hash table that is never full. Its size is a power of two; 0 is empty."""
    mask = len(table) - 1
    at = np.int64((key * GOLDEN) >> np.uint64(33)) & mask
    while table[at] != key and table[at] != 0:
        at = (at + 1) & mask
    return int(at)


def hash_table(entries: int) -> np.ndarray:
    """An empty table for `slot` that `entries` keys would fill at most half."""
    return np.zeros(2 << max(entries, 1).bit_length(), np.uint64)


def derive_seed(*parts: object) -> np.uint64:
    """The random key that belongs to these names and numbers, and to nothing else."""
    return np.uint64(int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=8).digest(), "little"))


@short_kernel
def _derive(key: np.uint64, numbers: np.ndarray, keys: np.ndarray) -> None:
    for i in range(len(numbers)):
        keys[i] = bits(key, numbers[i])


def spawn_seeds(key: np.uint64, numbers: np.ndarray) -> np.ndarray:
    """A key of its own for each number."""
    keys = np.empty(len(numbers), np.uint64)
    _derive(key, numbers, keys)
    return keys
