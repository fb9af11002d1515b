"""Units from the user's own recordings: a file for each, named after it."""

import io
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

import numpy as np

from core.errors import InputError, error_context
from core.inputs.attachment import Attachment
from core.sound.clips import Clips, prepared
from core.streams.sound import Sound
from core.wording import listing
from core.work import checkpoint

MAX_SECONDS = 30  # of one recording


def recorded(units: Sequence[str], sound: Sound, generated: bool) -> Clips:
    """`generated` says whether the units are those of generated words, which nobody could know to record."""
    if not sound.recordings:
        raise InputError("recordings: choose the folder that holds a sound file for each unit, such as pa.wav")
    files = _files_of(units, sound.recordings)
    if missing := [unit for unit in units if unit not in files]:
        advice = "Name each file after its unit, such as pa.wav"
        if generated:
            advice = "Generated words may have any syllables, so type the stream's words from those that you recorded"
        raise InputError(f"{sound.recordings.name} has no recording of {listing(missing)}. {advice}")
    clips = {}
    for unit, file in files.items():
        checkpoint()
        with error_context(file.name):
            clips[unit] = prepared(*read_sound(file.data), sound)
    return clips


def _files_of(units: Sequence[str], recordings: Attachment) -> dict[str, Attachment]:
    """Case counts only where two units or two files differ by it alone."""
    by_name, spellings = defaultdict(list), defaultdict(list)
    for file in recordings.parts:
        by_name[PurePosixPath(file.name).stem.strip().casefold()].append(file)
    for unit in units:
        spellings[unit.casefold()].append(unit)
    found = {}
    for unit in units:
        alike = by_name[unit.casefold()]
        exact = [file for file in alike if PurePosixPath(file.name).stem.strip() == unit]
        files = exact or (alike if len(spellings[unit.casefold()]) == 1 else [])
        if len(files) > 1:
            raise InputError(f"'{unit}' has several recordings: {listing([file.name for file in files])}. Keep one")
        if files:
            found[unit] = files[0]
    return found


def read_sound(data: bytes) -> tuple[np.ndarray, int]:
    """The samples of a sound file's loudest channel, and their rate."""
    import soundfile

    try:
        with soundfile.SoundFile(io.BytesIO(data)) as file:
            samples, rate = file.read(MAX_SECONDS * file.samplerate + 1, always_2d=True), file.samplerate
    except soundfile.SoundFileError:
        raise InputError("it cannot be read as sound; save it as WAV, FLAC, AIFF, Ogg or MP3") from None
    if not 4000 <= rate <= 384_000:
        raise InputError(f"its sample rate, {rate:,} Hz, must be from 4,000 to 384,000 Hz")
    if len(samples) > MAX_SECONDS * rate:
        raise InputError(f"it is longer than the limit of {MAX_SECONDS} s; a file must hold one unit")
    return samples[:, np.abs(samples).sum(axis=0).argmax()], rate
