"""Qt's system libraries on Linux. Qt aborts with a misleading message without them, so they are checked first.

`python -m rrgui.system` prints the Debian packages that are missing, for the Makefile.
"""

import ctypes
import os
import sys

from core.errors import InputError

ALWAYS = {
    "libglib-2.0.so.0": "libglib2.0-0",
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
    "libfontconfig.so.1": "libfontconfig1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libxkbcommon.so.0": "libxkbcommon0",
}
X11 = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def missing(libraries: dict[str, str]) -> list[str]:
    """The packages of those that do not load. fontconfig's package brings a font."""
    absent = []
    for library, package in libraries.items():
        try:
            ctypes.CDLL(library)
        except OSError:
            absent.append(package)
    return absent


def check() -> None:
    if sys.platform != "linux":
        return
    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    if absent := missing(ALWAYS | (X11 if platform == "xcb" else {})):
        raise InputError(f"Qt needs system libraries. On Debian or Ubuntu: sudo apt-get install {' '.join(absent)}")
    if platform == "xcb" and not _display_answers():
        raise InputError("there is no display to open a window on. `rrgui run` works without one.")


def _display_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    answers = not xcb.xcb_connection_has_error(connection)
    xcb.xcb_disconnect(connection)
    return answers


if __name__ == "__main__":
    print(*missing(ALWAYS | X11) if sys.platform == "linux" else ())
