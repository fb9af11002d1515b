"""Units as pure tones: of the pitches that they name, or of pitches that give no word away."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from core.errors import InputError
from core.outputs.notes import Note
from core.streams.material import Material
from core.streams.sound import Sound
from core.wording import listing
from core.work import checkpoint

NOTE = re.compile(r"([A-G])([#♯b♭]?)([0-8]?)|(\d{1,5}(?:\.\d+)?)(?:Hz)?", re.IGNORECASE)
SEMITONES = dict(zip("CDEFGAB", (0, 2, 4, 5, 7, 9, 11)))
MIDDLE_C, HIGHEST = 60, 96  # as MIDI numbers them
MAX_TONES = 48
ASSIGNMENTS = 2000  # tried at random


def hertz(midi: float) -> float:
    return 440 * 2 ** ((midi - 69) / 12)


def tone(pitch: float, sound: Sound) -> np.ndarray:
    return np.sin(2 * np.pi * pitch / sound.sample_rate * np.arange(sound.samples(sound.syllable_ms)))


def named_pitches(units: Sequence[str], sound: Sound) -> dict[str, float]:
    """In hertz. A note with no octave is in that of middle C."""
    pitches = {}
    for unit in units:
        if match := NOTE.fullmatch(unit):
            letter, sign, octave, number = match.groups("")
            step = SEMITONES.get(letter.upper(), 0) + (sign in ("#", "♯")) - (sign.lower() in ("b", "♭"))
            pitches[unit] = float(number) if number else hertz(12 * (int(octave or 4) + 1) + step)
    if wrong := [unit for unit in units if not 20 <= pitches.get(unit, 0) < sound.sample_rate / 2]:
        raise InputError(
            f"these units name no audible pitch, as F#, Bb3 or 440Hz do: {listing(wrong)}. "
            "Pure tones (tones) gives any unit a pitch"
        )
    return pitches


def assigned_pitches(units: Sequence[str], materials: Iterable[Material], key: np.uint64) -> dict[str, float]:
    """Neighbouring semitones, dealt so that the pitch moves as far within words as between them."""
    if len(units) > MAX_TONES:
        raise InputError(f"a language has {len(units):,} different units, and the limit for tones is {MAX_TONES}")
    checkpoint()
    orders = np.random.default_rng(key).permuted(np.tile(np.arange(len(units)), (ASSIGNMENTS, 1)), axis=1)
    worst = np.zeros(ASSIGNMENTS)
    steps = np.abs(orders[:, :, None] - orders[:, None, :]).reshape(ASSIGNMENTS, -1).astype(np.float32)
    for material in materials:
        if (shares := _joins(units, material)) is not None:
            worst = np.maximum(worst, np.abs(steps @ (shares[0] - shares[1]).astype(np.float32)).round(3))
    lowest = min(MIDDLE_C, HIGHEST + 1 - len(units))
    return {unit: hertz(lowest + step) for unit, step in zip(units, orders[worst.argmin()].tolist())}


def pitch_notes(pitches: dict[str, float], materials: Iterable[Material]) -> list[Note]:
    """A warning if the steps in pitch within words and between them differ by over a semitone, on average."""
    semitones = 12 * np.log2(list(pitches.values()))
    steps = np.abs(semitones[:, None] - semitones).ravel()
    means = [shares @ steps for material in materials if (shares := _joins(list(pitches), material)) is not None]
    within, between = max(means, key=np.ptp, default=(0, 0))
    said = f"Pitch may mark words: on average it moves {within:.1f} semitones within them, and {between:.1f} between."
    return [Note(said)] if abs(within - between) > 1 else []


def _joins(units: Sequence[str], material: Material) -> np.ndarray | None:
    """The share of each pair of units among the joins within words, and among those between words with no pause."""
    checkpoint()
    stream = material.stream
    if stream.word_starts is None:
        return None
    heard = np.array([units.index(label) for label in stream.labels])[stream.units]
    between = np.zeros(len(stream), np.int64)
    between[stream.word_starts] = 1
    pairs = ((between[1:] * len(units) + heard[:-1]) * len(units) + heard[1:])[~stream.opens[1:-1]]
    counts = np.bincount(pairs, minlength=2 * len(units) ** 2).reshape(2, -1)
    return counts / counts.sum(axis=1, keepdims=True) if counts.any(axis=1).all() else None
