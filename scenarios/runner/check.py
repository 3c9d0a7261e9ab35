"""Compares culprit's report on a recording with the expected verdict."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .model import HEAP_DUMP, Evidence, RunError, Scenario, Verdict
from .record import COUNTERS
from .tools import output_of

Json = dict[str, Any]


def check(culprit: Path, folder: Path, scenario: Scenario, jdk: int) -> list[str]:
    """What is wrong with the diagnosis of this recording; empty if nothing is."""
    if not folder.is_dir():
        raise RunError(f"no recording in {folder}")
    given = folder / HEAP_DUMP if scenario.evidence is Evidence.LAST_HEAP else folder
    output = output_of([culprit, given, "--format", "json"])
    try:
        report = json.loads(output)
        return [*_unread(report, scenario), *_faults(report, folder, scenario.verdict_on(jdk))]
    except (ValueError, KeyError, TypeError) as error:
        raise RunError(f"malformed report: {error!r}") from error


def _unread(report: Json, scenario: Scenario) -> Iterator[str]:
    """Silence about evidence that was never read must not pass for a healthy verdict."""
    read = {(entry["kind"], entry["status"]) for entry in report["evidence"]}
    evidence = scenario.evidence
    if (scenario.heap_dump or evidence is Evidence.LAST_HEAP) and ("heap-dump", "complete") not in read:
        yield "no heap dump was read in full"
    if evidence in (Evidence.THREADS, Evidence.MEMORY) and ("thread-dump", "complete") not in read:
        yield "no thread dump was read in full"
    # The program may end in the middle of a collection.
    logged = evidence in (Evidence.MEMORY, Evidence.REMAINS)
    if logged and read.isdisjoint({("gc-log", "complete"), ("gc-log", "partial")}):
        yield "no GC log was read"


def _faults(report: Json, folder: Path, verdict: Verdict | None) -> Iterator[str]:
    expected = verdict.chain.split() if verdict else []
    allowed = expected + verdict.beside.split() if verdict else []
    # Any scenario may have been recorded on a loaded host.
    findings = [f for f in report["findings"] if f["rule"] != "cpu-starvation" or f["rule"] in expected]
    alarms = [finding for finding in findings if finding["severity"] != "info"]
    for finding in findings:
        yield from _citation_faults(finding, folder)
    for alarm in alarms:
        if alarm["rule"] not in allowed:
            yield f"false alarm: {alarm['rule']}: {alarm['title']}"
        if not alarm.get("remedy") or not alarm.get("citations"):
            yield f"{alarm['rule']} lacks a remedy or citations"
    if verdict and not alarms:
        yield f"missed {' -> '.join(expected)}"
    elif verdict:
        yield from _chain_faults(_chain_of(alarms[0], findings), verdict)
        accused = [name for alarm in alarms for name in _culprits(alarm)]
        yield from (f"blames {name}" for name in accused if any(part in name for part in verdict.innocent.split()))


def _chain_faults(chain: list[Json], verdict: Verdict) -> Iterator[str]:
    expected = verdict.chain.split()
    rules = [finding["rule"] for finding in chain]
    if not set(expected) <= set(rules):
        yield f"the first chain is {rules}, expected {expected}"
    ids = {finding["id"] for finding in chain}
    roots = {finding["rule"] for finding in chain if ids.isdisjoint(_causes(finding))}
    if not roots or not roots <= {expected[0], *verdict.beside.split()}:
        yield f"the root is {sorted(roots)}, expected {expected[0]}"
    shown = "\n".join(text for finding in chain for text in (finding["title"], *_culprits(finding)))
    yield from (f"does not name {name}" for name in verdict.names.split() if name not in shown)


def _chain_of(start: Json, findings: list[Json]) -> list[Json]:
    """The findings connected to this one through `caused_by`, in either direction."""
    chain = [start]
    for member in chain:
        chain += [f for f in findings if f not in chain and (f["id"] in _causes(member) or member["id"] in _causes(f))]
    return chain


def _citation_faults(finding: Json, folder: Path) -> Iterator[str]:
    for citation in finding.get("citations") or []:
        path, line = Path(citation["path"]), citation.get("line")
        recorded = path.parent == folder and path.is_file()
        if recorded and path.name in (COUNTERS, HEAP_DUMP) and line is None:  # binary, so it has no lines
            continue
        if not (recorded and isinstance(line, int) and 1 <= line <= len(path.read_bytes().splitlines())):
            yield f"{finding['rule']} cites {path}:{line}, which is not in the recording"


def _causes(finding: Json) -> list[str]:
    return finding.get("caused_by") or []


def _culprits(finding: Json) -> list[str]:
    return [culprit["name"] for culprit in finding["culprits"]]
