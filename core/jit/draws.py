"""Seeded random numbers, each of which is found from a key and a number, without those before it."""

import hashlib

import numpy as np

from core.jit.compiling import inlined, short_kernel

GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@inlined
def scramble(z: np.uint64) -> np.uint64:
    """The output function of the SplitMix64 generator."""
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@inlined
def bits(key: np.uint64, number: int) -> np.uint64:
    """Draw `number` of the sequence `key`, as 64 random bits. They can serve as a key in turn."""
    return scramble(key + np.uint64(number + 1) * GOLDEN)


@inlined
def uniform(key: np.uint64, number: int) -> float:
    """Draw `number` of the sequence `key`, in [0, 1)."""
    return float(np.int64(bits(key, number) >> np.uint64(11))) * 2.0**-53


def derive_seed(*parts: object) -> np.uint64:
    """The random key that belongs to these names and numbers, be they Python's or numpy's, and to nothing else."""
    return np.uint64(int.from_bytes(hashlib.blake2b(repr(_plain(parts)).encode(), digest_size=8).digest(), "little"))


def _plain(value: object) -> object:
    """With Python's own numbers and strings in the place of numpy's, which print differently."""
    if type(value) is tuple or type(value) is list:
        return type(value)(map(_plain, value))
    return value.item() if isinstance(value, np.generic) else value


@short_kernel
def _derive(key: np.uint64, numbers: np.ndarray, keys: np.ndarray) -> None:
    for i in range(len(numbers)):
        keys[i] = bits(key, numbers[i])


def spawn_seeds(key: np.uint64, numbers: np.ndarray) -> np.ndarray:
    """A key of its own for each number."""
    keys = np.empty(len(numbers), np.uint64)
    _derive(key, numbers, keys)
    return keys
