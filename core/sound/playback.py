"""Plays sound through the system's own output."""

from types import ModuleType

import numpy as np

from core.errors import InputError

INSTEAD = "Exported sound files play in any player"


def _device() -> ModuleType:
    try:
        import sounddevice
    except OSError:  # its packages for Windows and macOS bring the library with them
        raise InputError(
            f"Playing needs PortAudio. On Debian or Ubuntu: sudo apt-get install libportaudio2. {INSTEAD}."
        ) from None
    return sounddevice


def play(samples: np.ndarray, rate: int) -> None:
    """Starts playing, in the place of anything that is playing, and returns at once."""
    device = _device()
    try:
        device.play(samples, rate, latency="high")
    except device.PortAudioError:
        raise InputError(f"There is no loudspeaker or headphone to play it on. {INSTEAD}.") from None


def stop() -> None:
    """Stops what `play` has started."""
    _device().stop()
