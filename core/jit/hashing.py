"""Fingerprints of segments, and hash tables that kernels can use."""

import numpy as np

from core.jit.compiling import inlined
from core.jit.draws import GOLDEN, bits

BASE = np.uint64(0xD1342543DE82EF95)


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
