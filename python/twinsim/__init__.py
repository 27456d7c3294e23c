"""Drive a twinsim simulation from Python. All the work is done by `twinsim serve`."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any, Union

from numpy.typing import ArrayLike, NDArray

from ._connection import BadInput, Connection, Error, Unavailable

__all__ = ["BadInput", "Error", "Simulation", "Unavailable"]

Path = Union[str, "os.PathLike[str]"]


class Simulation:
    """One run of a built-in model, a model file, or with `resume` a checkpoint.

    `load` gives buffers their first contents, and sizes follow the arrays. The program is
    `executable`, or else $TWINSIM, or else `twinsim` on the PATH.
    """

    def __init__(
        self,
        model: Path | None = None,
        *,
        params: Mapping[str, float] | None = None,
        load: Mapping[str, ArrayLike] | None = None,
        seed: int | None = None,
        backend: str = "auto",
        threads: int | None = None,
        resume: Path | None = None,
        executable: Path | None = None,
    ) -> None:
        flags = {"backend": backend, "seed": seed, "threads": threads, "resume": resume and os.fspath(resume)}
        command = [os.fspath(executable or os.environ.get("TWINSIM", "twinsim")), "serve"]
        command += [f"--{name}={value}" for name, value in flags.items() if value is not None]
        command += [f"--set={name}={float(value)!r}" for name, value in (params or {}).items()]
        self._connection = Connection(command + (["--", os.fspath(model)] if model else []))
        try:
            self._connection.call({"load": list(load or {})}, list((load or {}).values()))
        except BaseException:
            self.close()
            raise

    @property
    def steps(self) -> int:
        """The number of steps taken."""
        return self._connection.step

    def step(
        self, count: int = 1, *, write: Mapping[str, ArrayLike] | None = None, read: Sequence[str] = ()
    ) -> dict[str, NDArray[Any]]:
        """Write buffers, take steps and read buffers, in one round trip."""
        names = [read] if isinstance(read, str) else list(read)
        request = {"write": list(write or {}), "steps": int(count), "read": names}
        return dict(zip(names, self._connection.call(request, list((write or {}).values()))[1]))

    def __getitem__(self, name: str) -> NDArray[Any]:
        """A copy of a state buffer. Changing the copy changes nothing: assign it back."""
        return self.step(0, read=[name])[name]

    def __setitem__(self, name: str, value: ArrayLike) -> None:
        self.step(0, write={name: value})

    def set(self, **params: float) -> None:
        """Change parameters from the next step on."""
        self._connection.call({"set": {name: float(value) for name, value in params.items()}})

    def reset(self) -> None:
        """Go back to step 0."""
        self._connection.call({"reset": True})

    def observe(self) -> dict[str, float]:
        """The model's observables."""
        observables = self._connection.call({"observe": True})[0].get("observables", {})
        return {name: float(value) for name, value in observables.items()}

    def status(self) -> dict[str, Any]:
        """What `twinsim run --json` prints, with `hash`, `backend` and `receipts`, but no recipe."""
        return dict(self._connection.call({"status": True})[0]["status"])

    def checkpoint(self, file: Path) -> None:
        """Save a checkpoint, for `resume` here or `--resume` on the command line."""
        self._connection.call({"checkpoint": os.path.abspath(file)})

    def save(self, folder: Path, *, overwrite: bool = False) -> None:
        """Write the state, and a run.json from which `twinsim run` repeats this run."""
        self._connection.call({"out": os.path.abspath(folder), "overwrite": overwrite})

    def close(self) -> None:
        """End the run and its process."""
        self._connection.close()

    def __enter__(self) -> Simulation:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
