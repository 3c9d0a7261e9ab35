"""The command line: chooses scenarios and toolchains, then records and checks."""

from __future__ import annotations

import argparse
import re
import resource
import shutil
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from .check import check
from .go import toolchains
from .go.suite import GO
from .jvm import jdks
from .jvm.suite import JVM, captured_by
from .model import ROOT, RunError, S, Suite
from .schedule import run_each
from .tally import Tally


def main() -> int:
    options = _parse()
    plan = _plan(options)
    if options.list:
        for scenario in (scenario for suite, _ in plan for scenario in suite.catalogue):
            print(f"{scenario.name:36}{' -> '.join(scenario.verdict.chain.split()) if scenario.verdict else 'healthy'}")
        return 0
    # The clients hold thousands of connections.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    tally = Tally()
    recordings = options.keep or Path(tempfile.mkdtemp(prefix="culprit-scenarios-"))
    try:
        if not options.record_only and not options.culprit.is_file():
            raise RunError(f"{options.culprit} does not exist; build it or pass --culprit")
        for suite, versions in plan:
            for version in versions or [None]:
                _run(suite, version, options, recordings, tally)
    except RunError as error:
        print(f"error: {error}", file=sys.stderr)
        tally.add("failed", "set-up")
    finally:
        if not options.keep and tally.counts["failed"] and any(recordings.iterdir()):
            print(f"the recordings are in {recordings}")
        elif not options.keep:
            shutil.rmtree(recordings)
    print(tally.summary())
    return 0 if tally.counts["passed"] and not tally.counts["failed"] else 1


def _plan(options: argparse.Namespace) -> list[tuple[Suite[Any], Sequence[int | None]]]:
    """Each suite that is to run, with only its chosen scenarios, and the versions that were asked for."""
    suites: list[tuple[Suite[Any], list[int]]] = [(JVM, options.jdk), (GO, options.go)]
    if options.live:
        suites = [(captured_by(options.culprit), options.jdk)]
    extras = {name for name in ("remedies", "slow") if getattr(options, name)}
    plan: list[tuple[Suite[Any], Sequence[int | None]]] = []
    for suite, versions in suites:
        if options.only:
            chosen = [scenario for scenario in suite.catalogue if scenario.name in options.only]
        elif versions or not (options.jdk or options.go):
            chosen = [scenario for scenario in suite.catalogue if scenario.options <= extras]
        else:
            continue
        if chosen:
            plan.append((replace(suite, catalogue=chosen), versions))
    return plan


def _run(suite: Suite[S], asked: int | None, options: argparse.Namespace, recordings: Path, tally: Tally) -> None:
    version = asked or suite.default_version()
    toolchain = f"{suite.prefix}{version}"
    scenarios = []
    for scenario in suite.catalogue:
        if reason := scenario.reason_to_skip(version):
            tally.add("skipped", f"{toolchain}/{scenario.name}: {reason}")
        else:
            scenarios.append(scenario)
    if not scenarios:
        return
    with tempfile.TemporaryDirectory(prefix="culprit-programs-") as scratch:
        record = None if options.check_only else suite.prepare(asked, scenarios, Path(scratch) / toolchain)

        def play(scenario: S) -> None:
            folder = recordings / toolchain / scenario.name
            figures: Sequence[str] = ()
            try:
                if record:
                    shutil.rmtree(folder, ignore_errors=True)
                    folder.mkdir(parents=True)
                    figures = record(scenario, folder)
                faults = [] if options.record_only else check(options.culprit, folder, scenario, version)
            except (RunError, OSError) as error:
                faults = [str(error)]
            label = f"{toolchain}/{scenario.name}" + (f" ({', '.join(figures)})" if figures else "")
            tally.add("failed" if faults else "passed", label, faults)

        run_each(scenarios, play, options.jobs or suite.jobs)


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scenarios/run", description="Records faults in real Java and Go programs and checks culprit's verdicts."
    )
    add = parser.add_argument
    add("--jdk", type=_jdk_versions, metavar="17,21|all", help="default: that of the javac on PATH")
    add("--go", type=_go_versions, metavar="1.19,1.26|all", help="default: that of the go on PATH")
    add("--only", type=_names, metavar="NAME,...", help="default: every scenario but those of --remedies and --slow")
    add("--remedies", action="store_true", help="also run sick programs with what should cure them")
    add("--slow", action="store_true", help="also run the Go scenarios that wait for over a minute")
    add("--live", action="store_true", help="have `culprit capture` take the evidence of the Java scenarios")
    add(
        "--culprit",
        type=_absolute,
        default=ROOT.parent / "build" / "culprit",
        metavar="PATH",
        help="default: build/culprit",
    )
    add("--keep", type=_absolute, metavar="DIR", help="record into DIR/jdkN/NAME and DIR/go1.N/NAME")
    add("--jobs", type=int, metavar="N", help=f"programs that run at once (default: {JVM.jobs} Java, {GO.jobs} Go)")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--record-only", action="store_true", help="do not diagnose")
    mode.add_argument("--check-only", action="store_true", help="diagnose what --keep recorded earlier")
    mode.add_argument("--list", action="store_true", help="print the scenarios and their verdicts")
    options = parser.parse_args()
    if options.check_only and not options.keep:
        parser.error("--check-only needs --keep DIR")
    if options.jobs is not None and options.jobs < 1:
        parser.error("--jobs must be at least 1")
    return options


def _absolute(text: str) -> Path:
    return Path(text).absolute()


def _jdk_versions(text: str) -> list[int]:
    if text == "all":
        return list(jdks.SUPPORTED)
    if not all(part.isdecimal() and int(part) >= min(jdks.SUPPORTED) for part in text.split(",")):
        raise argparse.ArgumentTypeError("expected `all` or major versions from 8 on, such as 17,21")
    return [int(part) for part in text.split(",")]


def _go_versions(text: str) -> list[int]:
    if text == "all":
        return list(toolchains.SUPPORTED)
    matches = [re.fullmatch(r"1\.(\d+)", part) for part in text.split(",")]
    minors = [int(match[1]) if match else 0 for match in matches]
    if min(minors) < min(toolchains.SUPPORTED):
        raise argparse.ArgumentTypeError("expected `all` or versions from 1.19 on, such as 1.19,1.26")
    return minors


def _names(text: str) -> set[str]:
    names = set(text.split(","))
    if unknown := names - {s.name for s in JVM.catalogue} - {s.name for s in GO.catalogue}:
        raise argparse.ArgumentTypeError(f"no scenario named {', '.join(sorted(unknown))}; see --list")
    return names
