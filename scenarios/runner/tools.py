"""Runs external commands, with failures turned into messages."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from .model import RunError


def output_of(
    command: Sequence[str | Path],
    timeout: float = 60,
    prefix: Sequence[str] = (),
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
) -> str:
    """The standard output of a command that must succeed. The prefix, such as `nice`, stays out of messages."""
    name = Path(command[0]).name
    try:
        done = subprocess.run(
            [*prefix, *command],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
            cwd=cwd,
            env={**os.environ, **(env or {}), "LC_ALL": "C.UTF-8"},
            check=False,
        )
    except OSError as error:
        raise RunError(f"cannot run {command[0]}: {error.strerror}") from error
    except subprocess.TimeoutExpired as error:
        raise RunError(f"{name} did not finish within {timeout:g} s") from error
    if done.returncode != 0:
        raise RunError(f"{name} exited with {done.returncode}: {(done.stderr or done.stdout).strip()[-2000:]}")
    return done.stdout
