"""Flight recordings of a busy service, and what recording costs it."""

from __future__ import annotations

import statistics
import subprocess
import tempfile
from pathlib import Path

BENCH = Path(__file__).resolve().parents[1]
SETTINGS = {"default": "default", "profile": "profile", "culprit.jfc": str(BENCH.parent / "share" / "culprit.jfc")}
# The `profile` settings, with every socket call and many more samples.
DENSE = (
    "settings=profile,jdk.SocketRead#threshold=0ms,jdk.SocketWrite#threshold=0ms,jdk.ExecutionSample#period=1ms,"
    "jdk.ObjectAllocationSample#throttle=5000/s"
)


def _serve(requests: int, recording: str, folder: str) -> float:
    """The CPU seconds that the service takes."""
    if not (Path(folder) / "Checkout.class").exists():
        subprocess.run(["javac", "-d", folder, str(BENCH / "Checkout.java")], check=True)
    flags = [f"-XX:StartFlightRecording={recording}"] if recording else []
    command = ["java", "-XX:+UseG1GC", "-Xms512m", "-Xmx512m", *flags, "-cp", folder, "Checkout", str(requests)]
    return float(subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()[-1])


def record(requests: int, path: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        _serve(requests, f"{DENSE},maxsize=0,filename={path}", folder)


def print_overhead(runs: int, requests: int = 100_000) -> None:
    """The settings take turns, so that a change in the host's load falls on all of them."""
    choices = {"none": "", **{name: f"settings={value}" for name, value in SETTINGS.items()}}
    with tempfile.TemporaryDirectory() as folder:
        rounds = [{name: _serve(requests, choice, folder) for name, choice in choices.items()} for _ in range(runs)]
    print("| settings | CPU s, median | least to most | over none |\n| --- | ---: | ---: | ---: |")
    base = statistics.median(each["none"] for each in rounds)
    for name in choices:
        seconds = [each[name] for each in rounds]
        median = statistics.median(seconds)
        print(f"| {name} | {median:.2f} | {min(seconds):.2f} to {max(seconds):.2f} | {median / base - 1:+.1%} |")
