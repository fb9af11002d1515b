"""More room for a kernel's hash table, since kernels never allocate."""

import numpy as np

from core.jit import kernel, slot


@kernel
def _rehash(keys: np.ndarray, found: np.ndarray, new_keys: np.ndarray, new_found: np.ndarray) -> None:
    for old in range(len(keys)):
        if keys[old] != 0:
            at = slot(new_keys, keys[old])
            new_keys[at], new_found[at] = keys[old], found[old]


def rehashed(keys: np.ndarray, found: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The same keys and their values in a larger table."""
    size = len(keys) * (4 if len(keys) < 1 << 19 else 2)
    larger = np.zeros(size, np.uint64), np.empty(size, found.dtype)
    _rehash(keys, found, *larger)
    return larger
