"""Compares goroutines that were read from memory with those that Go printed."""

from __future__ import annotations

import linecache
import re
from dataclasses import dataclass, replace

HEADER = re.compile(r"goroutine (\d+) \[(.*)\]:")
CALL = re.compile(r"^(?!created by )(.*)\((.*)\)\n\t(.*)$", re.MULTILINE)
CREATOR = re.compile(r"^created by (.*)\n\t(.*)$", re.MULTILINE)
# Go's versions cut a deep stack in different places, all after this many frames.
COMPARED_FRAMES = 50


@dataclass(frozen=True)
class Frame:
    function: str
    place: str  # file, line and offset
    is_inlined: bool
    receiver: str | None


@dataclass(frozen=True)
class Goroutine:
    status: str
    frames: tuple[Frame, ...]
    creator: tuple[str, str] | None


def parse(text: str) -> dict[int, Goroutine]:
    """Leaves out what only a capture shows: the frame with a lock's semaphore, and a creator in the runtime."""
    goroutines = {}
    for block in text.strip().split("\n\n"):
        header = HEADER.match(block)
        assert header and int(header[1]) not in goroutines, block
        frames = [_frame(*call) for call in CALL.findall(block) if call[0] != "runtime.semacquire1"]
        del frames[COMPARED_FRAMES:]
        # Below an inlined call, Go 1.19 and 1.20 look up which arguments are live at the wrong instruction.
        for index, inner in enumerate(frames[:-1]):
            if inner.is_inlined:
                frames[index + 1] = replace(frames[index + 1], receiver=None)
        creator = next((found for found in CREATOR.findall(block) if not found[0].startswith("runtime.")), None)
        goroutines[int(header[1])] = Goroutine(header[2], tuple(frames), creator)
    return goroutines


def _frame(function: str, arguments: str, place: str) -> Frame:
    is_method = re.search(r"\.\(\*.*\)\.[^.]*$", function)
    receiver = re.match(r"(0x[0-9a-f]{5,})(,|$)", arguments) if is_method else None
    return Frame(function, place, arguments == "...", receiver[1] if receiver else None)


def impossible_calls(goroutine: Goroutine, file: str) -> list[str]:
    """The calls from lines of this file whose source does not name the function that they call."""
    wrong = []
    for callee, caller in zip(goroutine.frames, goroutine.frames[1:]):
        path, line = caller.place.split(" +")[0].rsplit(":", 1)
        if path.endswith(file) and callee.function.split(".")[-1] + "(" not in linecache.getline(path, int(line)):
            wrong.append(f"{callee.function} from {caller.place}")
    return wrong
