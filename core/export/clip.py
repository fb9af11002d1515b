"""Writes pictures, each shown for a time, as a GIF or an MP4 video."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path

from PIL import Image

from core.errors import InputError
from core.saving import atomic_write
from core.work import checkpoint

Shot = tuple[Image.Image, int]  # an RGB picture, and its milliseconds
FPS = 30


def write_clip(path: Path, shots: Iterable[Shot]) -> None:
    """The suffix chooses the format. A failure or a cancellation leaves what was there."""
    with atomic_write(path) as draft:
        (_write_gif if path.suffix.lower() == ".gif" else _write_video)(draft, iter(shots))
        checkpoint()


def _write_gif(path: Path, shots: Iterator[Shot]) -> None:
    def reduced() -> Iterator[Image.Image]:
        for picture, milliseconds in shots:
            checkpoint()
            frame = picture.quantize(255, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
            frame.info["duration"] = milliseconds
            yield frame

    frames = reduced()
    next(frames).save(path, save_all=True, append_images=frames, loop=0)


def _write_video(path: Path, shots: Iterator[Shot]) -> None:
    """H.264 with 4:2:0 colour, which PowerPoint, Keynote and browsers all play."""
    import imageio_ffmpeg  # type: ignore[import-untyped]

    first, elapsed, written = next(shots), 0, 0
    options = {"fps": FPS, "quality": 7, "macro_block_size": 2, "ffmpeg_log_level": "error"}
    tuning = ["-preset", "veryfast", "-tune", "animation", "-movflags", "+faststart"]
    try:
        with closing(imageio_ffmpeg.write_frames(str(path), first[0].size, output_params=tuning, **options)) as video:
            video.send(None)
            for picture, milliseconds in chain([first], shots):
                elapsed, pixels = elapsed + milliseconds, picture.tobytes()
                while written < round(elapsed * FPS / 1000):
                    checkpoint()
                    video.send(pixels)
                    written += 1
        whole = path.exists() and imageio_ffmpeg.count_frames_and_secs(str(path))[0] == written
    except (RuntimeError, OSError):
        whole = False
    if not whole:  # the encoder does not report a failure at the very end
        raise InputError("The video could not be written. The folder may be read-only, or the disk full.")
