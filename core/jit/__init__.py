"""How kernels are compiled, and the only compiled helpers that kernels in other files may call."""

from core.jit.compiling import fastmath_kernel, inlined, kernel, short_kernel
from core.jit.draws import GOLDEN, bits, derive_seed, scramble, spawn_seeds, uniform
from core.jit.hashing import BASE, extended, hash_table, slot

__all__ = [
    "BASE",
    "GOLDEN",
    "bits",
    "derive_seed",
    "extended",
    "fastmath_kernel",
    "hash_table",
    "inlined",
    "kernel",
    "scramble",
    "short_kernel",
    "slot",
    "spawn_seeds",
    "uniform",
]
