"""Compares every value that culprit decodes from a recording with what the JDK's `jfr print --json` gives."""

from __future__ import annotations

import argparse
import json
import math
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from ..model import ROOT, Json, RunError
from ..tools import output_of
from . import jdks
from .attach import CHEAP_JVM
from .build import compile_programs
from .catalogue import CATALOGUE
from .jdks import Jdk
from .model import FLIGHT
from .record import record

PRIMITIVES = dict(zip("BCDFIJSZ", ("byte", "char", "double", "float", "int", "long", "short", "boolean")))
INSTANT = re.compile(r"(\d{4}-\d\d-\d\dT\d\d:\d\d(?::\d\d)?)(\.\d+)?(Z|[+-]\d\d:\d\d)")
SPAN = re.compile(r"PT(?:(-?\d+)H)?(?:(-?\d+)M)?(?:(-?[\d.]+)S)?")
NEVER_SECONDS = 9e9  # the JDK prints the extremes of a long as spans, and culprit as null


def main() -> int:
    parser = argparse.ArgumentParser(prog="scenarios/decoding", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="default: a new recording of a server under load")
    parser.add_argument("--jdk", type=int, action="append", help="default: that of the javac on PATH")
    parser.add_argument("--culprit", type=Path, default=ROOT.parent / "build" / "culprit")
    options = parser.parse_args()
    faults = []
    try:
        for jdk in map(jdks.find, options.jdk) if options.jdk else [jdks.default()]:
            with tempfile.TemporaryDirectory(prefix="culprit-decoding-") as scratch:
                for path in options.files or [_record_server(jdk, Path(scratch))]:
                    found = list(compare_decoding(options.culprit, path, jdk))
                    print(f"{'failed' if found else 'passed'}  jdk{jdk.version}/{path.name}", *found, sep="\n  ")
                    faults += found
    except RunError as error:
        print(f"error: {error}")
        return 1
    return 1 if faults else 0


def _record_server(jdk: Jdk, scratch: Path) -> Path:
    scenario = next(scenario for scenario in CATALOGUE if scenario.name == "ok-flight-jetty")
    record(scenario, compile_programs(jdk, [scenario], scratch / "classes"), scratch)
    return scratch / FLIGHT


def compare_decoding(culprit: Path, recording: Path, jdk: Jdk) -> Iterator[str]:
    """The first difference in each type of event."""
    printed = output_of([jdk.tool("jfr"), *CHEAP_JVM, "print", "--json", "--stack-depth", "2048", recording], 300)
    theirs: dict[str, list[Json]] = defaultdict(list)
    for event in json.loads(printed)["recording"]["events"]:
        theirs[event["type"]].append(event["values"])
    listing = output_of([culprit, "jfr", recording, "--events", ".", "--limit", "0", "--secrets", "--format", "json"])
    ours: dict[str, list[Json]] = defaultdict(list)
    for process in json.loads(listing)["sections"]["processes"]:
        for name, table in process.get("events", {}).items():
            ours[name] += table["rows"]
    if not theirs or set(theirs) != set(ours):
        yield f"only one side has {sorted(set(theirs) ^ set(ours))}"
    for name in sorted(set(theirs) & set(ours)):
        if difference := _first_difference(ours[name], theirs[name]):
            yield f"{name}: {difference}"


def _first_difference(rows: list[Json], events: list[Json]) -> str | None:
    if len(rows) != len(events):
        return f"{len(rows)} events, but the JDK has {len(events)}"
    # Events of the same instant come in any order, so each row may be any of the next few.
    left = sorted(events, key=lambda event: _instant(event["startTime"]))
    for row in rows:
        match = next((index for index, event in enumerate(left) if not any(_differences(row, event))), None)
        if match is None:
            return next(_differences(row, left[0]))
        del left[match]
    return None


def _differences(row: Json, event: Json) -> Iterator[str]:
    yield from (f"no field {name}" for name in event if event[name] is not None and not _has(row, name))
    for column, ours in row.items():
        theirs: Any = event
        for name in column.split("."):
            theirs = theirs.get(name) if theirs else None
        if not _is_same(ours, theirs):
            yield f"{column} is {str(ours)[:300]!r}, but the JDK has {str(_plain(theirs))[:300]!r}"


def _has(row: Json, name: str) -> bool:
    return name in row or any(column.startswith(name + ".") for column in row)


def _is_same(ours: Any, theirs: Any) -> bool:
    if isinstance(ours, str) and isinstance(theirs, str) and INSTANT.fullmatch(theirs) and ours.endswith(" UTC"):
        return abs(_instant(ours.removesuffix(" UTC").replace(" ", "T") + "Z") - _instant(theirs)) < 0.0011
    if isinstance(theirs, str) and not isinstance(ours, str) and (span := SPAN.fullmatch(theirs)):
        seconds = sum(float(part or 0) * unit for part, unit in zip(span.groups(), (3600, 60, 1)))
        return abs(seconds) > NEVER_SECONDS if ours is None else math.isclose(ours, seconds, abs_tol=1e-6)
    if isinstance(ours, float) and ours >= 2**63 and isinstance(theirs, int):
        theirs %= 2**64
    if isinstance(ours, float):
        return isinstance(theirs, (int, float)) and math.isclose(ours, theirs, rel_tol=1e-6, abs_tol=1e-6)
    if isinstance(ours, int):  # an older JDK prints an unsigned number as signed
        return isinstance(theirs, int) and theirs in (ours, ours - 2**8, ours - 2**16, ours - 2**32)
    if ours is None and isinstance(theirs, str) and theirs.startswith("-999999999-"):
        return True
    return bool(ours == (_plain(theirs) or None))


def _plain(value: Any) -> Any:
    """As culprit shows it."""
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, dict):
        return value
    if "frames" in value:
        return [text for frame in value["frames"] if (text := _frame(frame))]
    if "osName" in value:
        return value["javaName"] or value["osName"]
    if "descriptor" in value:
        return f"{_class_name(value['type']['name'])}.{value['name']}"
    return _class_name(value["name"]) if "modifiers" in value else value.get("name", value)


def _frame(frame: Json) -> str | None:
    method = frame["method"]
    if method is None:  # JDK 8 leaves out some methods of old objects' stacks
        return "?"
    if method["hidden"] or _class_name(method["type"]["name"]).endswith("$$Lambda"):
        return None
    if method["modifiers"] & 0x100:
        return f"{_plain(method)}(Native Method)"
    return f"{_plain(method)}(line {frame['lineNumber']})" if frame["lineNumber"] > 0 else str(_plain(method))


def _class_name(name: str) -> str:
    element = name.lstrip("[")
    dimensions = len(name) - len(element)
    if dimensions:
        element = PRIMITIVES.get(element) or element[1:-1]
    dotted = re.sub(r"[/+]0x.*", "", element).replace("/", ".") + "[]" * dimensions
    return re.sub(r"(?<=\$\$Lambda).*", "", dotted)


def _instant(text: str) -> float:
    match = INSTANT.fullmatch(text)
    assert match, text
    return datetime.fromisoformat(match[1] + match[3].replace("Z", "+00:00")).timestamp() + float(match[2] or 0)
