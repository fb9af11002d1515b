"""A helper process: it loads one plug-in's code, and then answers requests until its parent goes."""

import io
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, NamedTuple

from core.errors import InputError
from core.plugins.code import Code
from core.plugins.contract import Model, declaration


class Breach(Exception):
    """A method of the user's returned what the contract does not allow."""

    def __init__(self, method: Any, message: str) -> None:
        super().__init__(message)
        self.code = getattr(method, "__code__", None)


class Failure(NamedTuple):
    """An exception in a helper, with the last place in the user's own code that it passed through."""

    cause: str
    filename: str = ""
    line: int = 0
    function: str = ""

    @classmethod
    def of(cls, error: BaseException, code: Code) -> "Failure":
        frames = traceback.walk_tb(error.__traceback__)
        places = [(frame.f_code.co_filename, line, frame.f_code.co_name) for frame, line in frames]
        cause = str(error) if isinstance(error, Breach | InputError) else f"{type(error).__name__}: {error}"
        if isinstance(error, Breach) and error.code:
            places.append((error.code.co_filename, error.code.co_firstlineno, error.code.co_name))
        if isinstance(error, SyntaxError):
            places.append((error.filename or "", error.lineno or 0, ""))
            cause = f"{type(error).__name__}: {error.msg}"
        own = [place for place in places if code.owns(place[0])]
        named = [function for _, _, function in own if function.isidentifier()]  # not <lambda> or <module>
        return cls(cause.removesuffix(": ")[:500], *own[-1][:2], "".join(named[-1:])) if own else cls(cause[:500])


class _Printed(io.TextIOBase):
    """Sends what the plug-in prints to the parent, whose own output may be a notebook."""

    def __init__(self, send: Callable[[str, Any], None]) -> None:
        self._send = send

    def write(self, text: str) -> int:
        self._send("printed", text)
        return len(text)


def serve() -> None:
    """The first request is the code. Each later one is a function and its arguments, after the models by name."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl+C ends
    incoming, outgoing, sending = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"), threading.Lock()
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(2 if sys.stderr else nowhere, 1)

    def send(kind: str, value: Any) -> None:
        message = pickle.dumps((kind, value))
        with sending, suppress(OSError):  # the parent has gone
            outgoing.write(message)
            outgoing.flush()

    sys.stdout = _Printed(send)
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, requests), daemon=True).start()
    code, models = pickle.loads(requests.get()), None
    while True:
        function, arguments = pickle.loads(requests.get())
        try:
            models = models or _by_name(code.load())
            send("done", function(models, *arguments))
        except BaseException as error:  # such as the plug-in's own sys.exit()
            send("failed", Failure.of(error, code))


def _listen(incoming: IO[bytes], requests: "queue.SimpleQueue[bytes]") -> None:
    """Ends the process once the parent has gone, even if the plug-in is in an endless loop."""
    try:
        while True:
            requests.put(pickle.load(incoming))
    finally:
        os._exit(0)


def _by_name(classes: list[type[Model]]) -> dict[str, type[Model]]:
    found = {declaration(one).name: one for one in classes}
    if not found:
        raise InputError("it has no subclass of rrgui.Model")
    if len(found) < len(classes):
        raise InputError("two of its models have the same name")
    return found
