"""Runs a shell script so that nothing which it starts outlives it, or closeout."""

import os
import select
import signal
import subprocess
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from closeout.domain.limits import KIB

KEPT_OUTPUT = 256 * KIB
_SHELL = "/bin/sh"
_GRACE_SECONDS = 2
_TICK_SECONDS = 0.05
# Its input ends when closeout does, even by SIGKILL.
_WATCHDOG = 'read -r _; kill -s KILL -- "-$0"; rm -rf "$1"'


class Ended(NamedTuple):
    code: int | None
    """None if it ran out of time."""
    output: str
    """The end of what it wrote to both streams."""
    seconds: float


def run_script(
    script: Path,
    folder: Path,
    scratch: Path,
    variables: Mapping[str, str],
    limit: float,
    tick: Callable[[float], None],
) -> Ended:
    """`tick` is told now and then how many seconds have gone by.

    `scratch` is removed if closeout is killed meanwhile.
    """
    started, nothing = time.monotonic(), subprocess.DEVNULL
    with subprocess.Popen(
        [_SHELL, script],
        cwd=folder,
        env=variables,
        stdin=nothing,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as process:
        watchdog = None
        try:
            watchdog = subprocess.Popen(
                [_SHELL, "-c", _WATCHDOG, str(process.pid), scratch],
                env={"PATH": os.defpath},
                stdin=subprocess.PIPE,
                stdout=nothing,
                stderr=nothing,
                start_new_session=True,
            )
            output = _follow(process, started, limit, tick)
            code = process.returncode
        finally:
            _end_group(process)
            if watchdog:
                watchdog.kill()
                watchdog.communicate()
    return Ended(code, output.decode(errors="replace"), time.monotonic() - started)


def _follow(
    process: subprocess.Popen[bytes], started: float, limit: float, tick: Callable[[float], None]
) -> bytes:
    """Reads until the script ends. A server that it left running may keep the pipe open."""
    assert process.stdout
    pipes, output = [process.stdout.fileno()], b""
    while (spent := time.monotonic() - started) < limit:
        has_ended = process.poll() is not None
        if select.select(pipes, [], [], 0 if has_ended else _TICK_SECONDS if pipes else 0.005)[0]:
            chunk = os.read(pipes[0], KEPT_OUTPUT)
            output, pipes = (output + chunk)[-KEPT_OUTPUT:], pipes if chunk else []
        if has_ended:
            break
        tick(spent)
    return output


def _end_group(process: subprocess.Popen[bytes]) -> None:
    """Asks first, so that a runner can stop the workers that it keeps in groups of their own."""
    assert process.stdout
    pipe, deadline = process.stdout.fileno(), time.monotonic() + _GRACE_SECONDS
    try:
        _signal(process, signal.SIGTERM)
        # The pipe closes when the last process that could write to it has gone.
        while (left := deadline - time.monotonic()) > 0 and select.select([pipe], [], [], left)[0]:
            if not os.read(pipe, KEPT_OUTPUT):
                break
    finally:
        _signal(process, signal.SIGKILL)


def _signal(process: subprocess.Popen[bytes], number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):  # macOS gives the second for a zombie.
        os.killpg(process.pid, number)
