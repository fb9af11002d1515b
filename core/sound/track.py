"""A stream as sound. Every unit takes the same number of samples, and only a sentence's end brings a gap."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from core.errors import InputError
from core.outputs.table import Table
from core.sound.clips import rise
from core.sound.voices import Voice
from core.streams.sound import Sound
from core.streams.stream import Segment, Stream
from core.work import checkpoint

BLOCK = 500_000  # samples made at once
MAX_SAMPLES = 2**31 - 100  # that a 16-bit WAV file can hold


@dataclass(frozen=True, eq=False)
class Track:
    """The sound of a stream, made a piece at a time."""

    stream: Stream
    voice: Voice
    ramp_ms: int = 0  # of the fade at both ends

    @classmethod
    def of_item(cls, item: Segment, labels: tuple[str, ...], voice: Voice) -> "Track":
        return cls(Stream(np.array(item), np.zeros(1, np.int64), None, labels), voice)

    @property
    def sound(self) -> Sound:
        return self.voice.sound

    @property
    def unit_samples(self) -> int:
        return self.sound.samples(self.sound.syllable_ms)

    @cached_property
    def onsets(self) -> np.ndarray:
        """The first sample of each unit, counted from 0."""
        pauses = np.cumsum(self.stream.opens[:-1]) - 1
        return np.arange(len(self.stream)) * self.unit_samples + pauses * self.sound.samples(self.sound.pause_ms)

    def __len__(self) -> int:
        return int(self.onsets[-1]) + self.unit_samples

    def samples(self, start: int = 0, stop: int | None = None) -> np.ndarray:
        """In 16 bits."""
        stop, width = len(self) if stop is None else min(stop, len(self)), self.unit_samples
        first, last = np.searchsorted(self.onsets, [start - width + 1, stop])
        padded = np.zeros(stop - start + 2 * width, np.int16)
        for unit, at in zip(self.stream.units[first:last].tolist(), (self.onsets[first:last] - start + width).tolist()):
            padded[at : at + width] = self.voice.clips[self.stream.labels[unit]]
        found, ramp = padded[width:-width], min(self.sound.samples(self.ramp_ms), len(self) // 2)
        if start < ramp or stop > len(self) - ramp:
            places = np.arange(start, stop)
            return np.round(found * rise(np.minimum(places, len(self) - 1 - places), ramp)).astype(np.int16)
        return found

    def timing(self, at: np.ndarray) -> Table:
        """The columns that say when the units at these places sound."""
        onsets, pitches = self.onsets[at], self.voice.pitches
        columns = {"onset_sample": onsets, "end_sample": onsets + self.unit_samples}
        columns |= {f"{name}_seconds": columns[f"{name}_sample"] / self.sound.sample_rate for name in ("onset", "end")}
        if pitches:
            columns["hertz"] = np.array([pitches[label] for label in self.stream.labels])[self.stream.units[at]]
        return columns

    def blocks(self) -> Iterator[np.ndarray]:
        for start in range(0, len(self), BLOCK):
            checkpoint()
            yield self.samples(start, start + BLOCK)

    def write(self, path: Path) -> None:
        """As a WAV file of one channel and 16 bits."""
        import soundfile

        if len(self) > MAX_SAMPLES:
            hours, most = (samples / self.sound.sample_rate / 3600 for samples in (len(self), MAX_SAMPLES))
            raise InputError(f"sound: the stream lasts {hours:,.1f} hours, and a WAV file holds {most:.1f}")
        try:
            with soundfile.SoundFile(path, "w", self.sound.sample_rate, 1, "PCM_16") as file:
                for block in self.blocks():
                    file.write(block)
        except soundfile.SoundFileError as error:
            raise InputError(f"{path}: it could not be written; is the disk full? ({error})") from None
