"""Makes the sounds of units alike in all but what they say: one length, one loudness, and silence at both ends."""

import math
from collections.abc import Mapping

import numpy as np

from core.errors import InputError
from core.outputs.notes import Note
from core.streams.sound import Sound
from core.wording import listing
from core.work import checkpoint

Clips = dict[str, np.ndarray]  # by unit, at the study's sample rate

LEVEL = 0.07  # root mean square, as a share of full scale: -23 dB
PEAK = 0.98
FAINT = 1e-4  # no sample of a silent recording is above this
FRAME_MS = 25  # two periods of a low voice
MOST_STRETCH = 2.0  # beyond it a warning says that the sound may suffer
MAX_SAMPLES = 100_000_000  # of all clips together


def check_size(units: int, sound: Sound) -> None:
    if units > (most := MAX_SAMPLES // max(sound.samples(sound.syllable_ms), 20_000)):
        raise InputError(f"there are {units:,} different units, and at this length the limit for sound is {most:,}")


def prepared(samples: np.ndarray, rate: int, sound: Sound) -> np.ndarray:
    """One channel of a recording, at the study's sample rate and without the silence around it."""
    from scipy.signal import resample_poly

    if not len(samples) or not np.isfinite(samples).all() or np.ptp(samples) < 2 * FAINT:
        raise InputError("it is silent")
    common = math.gcd(rate, sound.sample_rate)
    return resample_poly(_trimmed(samples - samples.mean(), rate), sound.sample_rate // common, rate // common)


def _trimmed(samples: np.ndarray, rate: int) -> np.ndarray:
    """Silence is 35 dB under the loudest part; or, in a noisy room, near the quietest part and 20 dB under."""
    from scipy.ndimage import uniform_filter1d

    power = uniform_filter1d(samples**2, rate // 200)
    threshold = np.clip(6 * np.percentile(power, 5), power.max() * 10**-3.5, power.max() * 10**-2)
    loud = np.flatnonzero(power >= threshold)
    # A click of the lips or the mouse, well before or after the syllable, is no part of it.
    runs = np.split(loud, np.flatnonzero(np.diff(loud) > 0.15 * rate) + 1)
    main = max(runs, key=lambda run: power[run].sum())
    return samples[main[0] : main[-1] + 1]


def stretched(samples: np.ndarray, length: int, frame: int) -> np.ndarray:
    """At another length and the same pitch, by overlapping frames where their waveforms agree (WSOLA)."""
    if 0 <= len(samples) - length <= frame // 4:
        return samples[(len(samples) - length) // 2 :][:length]
    hop = max(min(frame, len(samples) // 2, length // 2) // 2, 1)
    if len(samples) < 2 * hop:
        return np.resize(samples, length)
    window, last = np.hanning(2 * hop + 1)[:-1], len(samples) - 2 * hop
    count = -(-length // hop)
    result, weight = np.zeros((2, (count + 1) * hop))
    start = 0
    for step in range(count):
        if step:
            # The frame near its due place that best continues the second half of the frame before.
            due = min(round(step * hop * last / (length - 2 * hop or 1)), last)
            low = max(min(due - hop // 2, last - hop), 0)
            near, tail = samples[low : min(low + hop, last) + hop], samples[start + hop : start + 2 * hop]
            energy = np.cumsum(np.append(0, near**2))
            start = low + int(np.argmax(np.correlate(near, tail) / np.sqrt(energy[hop:] - energy[:-hop] + 1e-9)))
        result[step * hop :][: 2 * hop] += window * samples[start : start + 2 * hop]
        weight[step * hop :][: 2 * hop] += window
    return (result / np.maximum(weight, 1e-9))[:length]


def rise(places: np.ndarray, length: int) -> np.ndarray:
    """A raised cosine from 0 at place 0 to 1 at place `length` and beyond."""
    return np.sin(np.pi / 2 * np.minimum(places / max(length, 1), 1)) ** 2


def equalised(raw: Mapping[str, np.ndarray], sound: Sound) -> tuple[Clips, list[Note]]:
    """16-bit clips of one length and one root mean square, which fade in and out. And what to say of them."""
    length = sound.samples(sound.syllable_ms)
    places = np.arange(length)
    envelope = rise(np.minimum(places, places[::-1]), min(sound.samples(sound.fade_ms), length // 2))
    clips = {}
    for unit, samples in raw.items():
        checkpoint()
        clip = envelope * stretched(samples, length, sound.samples(FRAME_MS))
        if not clip.any():
            raise InputError(f"the sound of '{unit}' is too short")
        clips[unit] = (clip / np.sqrt(np.mean(clip**2))).astype(np.float32)
    level = min(LEVEL, PEAK / max(float(np.abs(clip).max()) for clip in clips.values()))
    far = [
        f"{unit} ({1000 * len(samples) / sound.sample_rate:.0f} ms)"
        for unit, samples in raw.items()
        if not 1 / MOST_STRETCH <= len(samples) / length <= MOST_STRETCH
    ]
    said = f"Under half or over twice the syllable's {sound.syllable_ms} ms, so listen for distortion: {listing(far)}."
    return {unit: np.round(32767 * level * c).astype(np.int16) for unit, c in clips.items()}, [Note(said)] * bool(far)
