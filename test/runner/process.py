"""Runs a command under a deadline, and leaves none of its processes behind."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

GRACE_SECONDS = 2
SHOWN_BYTES = 16_000
LOOK_SECONDS = 0.2

# Once set, every command ends as if its time had run out.
interrupted = threading.Event()


@dataclass
class Outcome:
    status: int | None  # None after a timeout
    output: str


def signal_group(process: subprocess.Popen[bytes], number: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, number)


def end_group(process: subprocess.Popen[bytes]) -> None:
    # First a signal that mpirun can pass on: its ranks may be in groups of their own.
    if process.poll() is None:
        signal_group(process, signal.SIGTERM)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(GRACE_SECONDS)
    signal_group(process, signal.SIGKILL)
    process.wait()


def wait(process: subprocess.Popen[bytes], timeout: float) -> int | None:
    deadline = time.monotonic() + timeout
    while not interrupted.is_set() and time.monotonic() < deadline:
        with contextlib.suppress(subprocess.TimeoutExpired):
            return process.wait(LOOK_SECONDS)
    return None


def abridge(output: bytes) -> str:
    if len(output) > SHOWN_BYTES:
        output = output[: SHOWN_BYTES // 2] + b"\n[...]\n" + output[-SHOWN_BYTES // 2:]
    return output.decode(errors="replace")


def run(command: list[str], folder: Path, environment: dict[str, str], timeout: float) -> Outcome:
    if interrupted.is_set():
        return Outcome(None, "")
    # A file and not a pipe, which a stray child could hold open.
    with tempfile.TemporaryFile() as log:
        try:
            process = subprocess.Popen(
                command, cwd=folder, env=environment, start_new_session=True,
                stdin=subprocess.DEVNULL, stdout=log, stderr=log,
            )
        except OSError as error:
            return Outcome(127, f"{error}\n")
        try:
            status = wait(process, timeout)
        finally:
            end_group(process)
        log.seek(0)
        return Outcome(status, abridge(log.read()))
