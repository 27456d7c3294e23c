"""The protocol of `twinsim serve`: frames that hold a JSON object or a .npy file."""

from __future__ import annotations

import contextlib
import io
import json
import logging
import struct
import subprocess
import sys
import threading
import weakref
from collections import deque
from collections.abc import Sequence
from typing import IO, Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

PROTOCOL = 1
LENGTH = struct.Struct("<Q")


class Error(RuntimeError):
    """The run failed."""


class BadInput(Error, ValueError):
    """A model, parameter or array was refused. The run is as it was."""


class Unavailable(Error):
    """The named backend is not available."""


def _error(status: int, message: str) -> Error:
    return {2: BadInput, 3: Unavailable}.get(status, Error)(message)


def _encode(value: ArrayLike) -> list[bytes | memoryview]:
    """The pieces of a .npy file. Plain numbers are sent from where they lie."""
    array, file = np.asarray(value), io.BytesIO()
    if array.dtype.kind in "fiu" and array.flags.c_contiguous:
        np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(array))
        return [file.getvalue(), array.reshape(-1).view(np.uint8).data]
    np.save(file, array, allow_pickle=False)
    return [file.getvalue()]


def _relay(stream: IO[bytes], lines: deque[str]) -> None:
    """Log what the server reports, such as a fallback, and keep the end of it for an error."""
    with stream:
        for line in stream:
            lines.append(line.decode(errors="replace").rstrip())
            logging.getLogger("twinsim").warning(lines[-1])


def _widen(pipe: IO[bytes]) -> None:
    """A default pipe makes the two processes take turns every 64 KiB."""
    if sys.platform == "linux" and sys.version_info >= (3, 10):
        import fcntl

        with contextlib.suppress(OSError):  # the user's allowance may be spent
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 1 << 20)


def _end(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    for pipe in process.stdin, process.stdout:
        with contextlib.suppress(OSError):
            cast(IO[bytes], pipe).close()
    process.wait()


class Connection:
    """A server process. Threads take turns."""

    def __init__(self, command: list[str]) -> None:
        pipe = subprocess.PIPE
        try:
            # In a session of its own, so that Ctrl-C at a prompt does not end it.
            self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True)
        except FileNotFoundError:
            raise Error(f"{command[0]} was not found: put twinsim on the PATH, or set TWINSIM to it") from None
        self.step = 0
        self.close = weakref.finalize(self, _end, self._process)
        self._requests, self._replies = cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stdout)
        _widen(self._requests)
        _widen(self._replies)
        self._turn = threading.Lock()
        self._reports: deque[str] = deque(maxlen=50)
        self._relay = threading.Thread(target=_relay, args=(self._process.stderr, self._reports), daemon=True)
        self._relay.start()

    def _read(self, count: int) -> bytes:
        data = self._replies.read(count)
        if len(data) < count:
            raise BrokenPipeError
        return data

    def _frame(self) -> bytes:
        return self._read(LENGTH.unpack(self._read(LENGTH.size))[0])

    def call(self, request: dict[str, Any], arrays: Sequence[ArrayLike] = ()) -> tuple[dict[str, Any], list[NDArray[Any]]]:
        """Send a request with its arrays, and return the reply with its own."""
        try:
            frames: list[list[bytes | memoryview]] = [[json.dumps(request, allow_nan=False).encode()], *map(_encode, arrays)]
        except ValueError as error:
            raise BadInput(str(error)) from None
        with self._turn:
            if not self.close.alive:
                raise Error("the simulation is closed")
            try:
                for frame in frames:
                    self._requests.writelines([LENGTH.pack(sum(map(len, frame))), *frame])
                self._requests.flush()
                reply = json.loads(self._frame())
                names = [] if "error" in reply else request.get("read", [])
                results = [np.load(io.BytesIO(self._frame())) for _ in names]
            except BrokenPipeError:
                status = self._process.wait()
                self._relay.join(5)
                self.close()
                raise _error(status, "\n".join(self._reports) or f"twinsim ended with status {status}") from None
            except BaseException:
                self.close()  # half a reply is on its way, and would be taken for the next
                raise
        if reply["protocol"] != PROTOCOL:
            raise Error(f"twinsim speaks protocol {reply['protocol']}, and this client {PROTOCOL}: upgrade the older")
        self.step = reply["step"]
        if "error" in reply:
            raise _error(reply["exit"], reply["error"])
        return reply, results
