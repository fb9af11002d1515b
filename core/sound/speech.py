"""Units spoken by the program eSpeak NG. Each is spoken alone, so that no intonation can mark a word."""

import html
import os
import shutil
import subprocess
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from core.errors import InputError, error_context
from core.sound.clips import Clips, prepared
from core.sound.recordings import read_sound
from core.streams.sound import Sound
from core.work import checkpoint

# Where its installers put it. A program that was started from the desktop may have none of these in its PATH.
FOLDERS = ("/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin", os.path.expandvars(r"%ProgramFiles%\eSpeak NG"))
MISSING = (
    "speech needs the free program eSpeak NG, which is not installed. On Windows, run espeak-ng.msi from "
    "github.com/espeak-ng/espeak-ng/releases; on macOS, brew install espeak-ng; on Debian or Ubuntu, "
    "sudo apt-get install espeak-ng. Tones and recordings work without it"
)
SPEEDS = (80, 175, 450)  # words a minute: its slowest, its usual and its fastest


def program() -> str | None:
    return shutil.which("espeak-ng") or shutil.which("espeak-ng", path=os.pathsep.join(filter(os.path.isabs, FOLDERS)))


def spoken(units: Sequence[str], sound: Sound) -> Clips:
    """Each unit at the speed that brings it near the syllable's length, so that little stretching is left to do."""
    if not (path := program()):
        raise InputError(MISSING)
    slowest, usual, fastest = SPEEDS

    def say(unit: str, speed: int) -> np.ndarray:
        checkpoint()
        data = _say(path, sound.voice.strip(), unit, speed)
        with error_context(f"eSpeak NG's '{unit}'"):
            return prepared(*read_sound(data), sound)

    clips = {}
    for unit in units:
        speed = usual * len(say(unit, usual)) / sound.samples(sound.syllable_ms)
        clips[unit] = say(unit, int(np.clip(round(speed, -1), slowest, fastest)))
    return clips


@lru_cache(1024)
def _say(path: str, voice: str, unit: str, speed: int) -> bytes:
    """A WAV file of the unit, in a monotone."""
    text = f'<speak><prosody range="0">{html.escape(unit, quote=False)}</prosody></speak>'
    command = [path, "-v", voice, "-s", str(speed), "-b", "1", "-m", "-z", "--stdin", "--stdout"]
    try:
        done = subprocess.run(
            command,
            input=text.encode(),
            capture_output=True,
            timeout=30,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise InputError(f"eSpeak NG could not be run: {error}") from None
    if done.returncode:
        raise InputError(f"voice: eSpeak NG cannot speak with '{voice}'. `espeak-ng --voices` lists those that it has")
    return done.stdout
