"""Compares culprit's report on a recording with the expected verdict."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path

from .model import Json, Playable, RunError, Verdict
from .tools import output_of


def check(culprit: Path, folder: Path, scenario: Playable, version: int) -> list[str]:
    """What is wrong with the diagnosis of this recording; empty if nothing is."""
    if not folder.is_dir():
        raise RunError(f"no recording in {folder}")
    output = output_of([culprit, scenario.given(folder), "--format", "json"])
    try:
        report = json.loads(output)
        return [
            *scenario.unread(report["evidence"], folder),
            *(fault for finding in report["findings"] for fault in _citation_faults(finding, folder)),
            *verdict_faults(report, scenario.verdict_on(version)),
        ]
    except (ValueError, KeyError, TypeError) as error:
        raise RunError(f"malformed report: {error!r}") from error


def verdict_faults(report: Json, verdict: Verdict | None) -> Iterator[str]:
    expected = verdict.chain.split() if verdict else []
    allowed = expected + verdict.beside.split() if verdict else []
    # Any scenario may have been recorded on a loaded host.
    findings = [f for f in report["findings"] if f["rule"] != "cpu-starvation" or f["rule"] in expected]
    alarms = [finding for finding in findings if finding["severity"] != "info"]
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
        recorded = folder in path.parents and path.is_file()
        if recorded and line is None and _is_binary(path):
            continue
        if not (recorded and isinstance(line, int) and 1 <= line <= len(path.read_bytes().splitlines())):
            yield f"{finding['rule']} cites {path}:{line}, which is not in the recording"


def _is_binary(path: Path) -> bool:
    with path.open("rb") as file:
        return b"\0" in file.read(64)


def _causes(finding: Json) -> list[str]:
    return finding.get("caused_by") or []


def _culprits(finding: Json) -> list[str]:
    return [culprit["name"] for culprit in finding["culprits"]]
