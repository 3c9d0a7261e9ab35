"""Starts a program, follows its output, and ends it."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from .model import RunError

PATIENCE_SECONDS = 60
MAX_LOG_BYTES = 1 << 20


@dataclass(frozen=True)
class Process:
    child: subprocess.Popen[bytes]
    output: Path
    errors: Path

    @property
    def pid(self) -> int:
        return self.child.pid

    def await_line(self, pattern: str, log: Path | None = None) -> re.Match[str]:
        """Looks in the output unless given another log."""
        log = log or self.output
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            if match := re.search(f"^{pattern}\n", log.read_text(errors="replace"), re.MULTILINE):
                return match
            self.require_alive()
            # A server that fails on every request can fill a disk before the deadline.
            if self.errors.stat().st_size > MAX_LOG_BYTES:
                raise RunError(f"the program floods its output; see {self.errors}")
            time.sleep(0.05)
        raise RunError(f"the program did not print `{pattern}` within {PATIENCE_SECONDS} s")

    def await_death(self, last_words: str) -> None:
        try:
            self.child.wait(PATIENCE_SECONDS)
        except subprocess.TimeoutExpired as error:
            raise RunError(f"the program did not die of `{last_words}` within {PATIENCE_SECONDS} s") from error
        if last_words.encode() not in self.errors.read_bytes():
            raise self._ended()

    def require_alive(self) -> None:
        if self.child.poll() is not None:
            raise self._ended()

    def _ended(self) -> RunError:
        tail = self.errors.read_text(errors="replace")[-1000:]
        return RunError(f"the program ended early with status {self.child.returncode}: {tail}")


@contextmanager
def started(
    command: Sequence[str], output: Path, errors: Path | None = None, env: Mapping[str, str] | None = None
) -> Iterator[Process]:
    """Errors go with the output unless they have a file of their own."""
    with ExitStack() as stack:
        # A folder of its own, because programs and the JVM's attach mechanism write into the working directory.
        cwd = stack.enter_context(tempfile.TemporaryDirectory(prefix="culprit-cwd-"))
        stdout = stack.enter_context(output.open("wb"))
        stderr = stack.enter_context(errors.open("wb")) if errors else stdout
        try:
            child = subprocess.Popen(
                command, cwd=cwd, stdin=subprocess.PIPE, stdout=stdout, stderr=stderr, env={**os.environ, **(env or {})}
            )
        except OSError as error:
            raise RunError(f"cannot run {command[0]}: {error.strerror}") from error
        try:
            yield Process(child, output, errors or output)
        finally:
            # Closing its input first lets a JVM remove its attach socket and counters from /tmp.
            with suppress(subprocess.TimeoutExpired):
                child.communicate(timeout=1)
            child.kill()
            child.wait()
