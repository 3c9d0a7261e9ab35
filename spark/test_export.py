"""The job's Parquet against one `culprit export` of the same bundles, which are recorded from real programs."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from collections import Counter
from datetime import datetime
from pathlib import Path

from pyarrow import parquet

from export import TOO_LARGE

ROOT = Path(__file__).resolve().parents[1]
CULPRIT = os.environ.get("CULPRIT", ROOT / "build" / "culprit")
SCENARIOS = "convoy-stuck-io,dump-static-map,flight-leak-origin,go-leak-send,heap-leak,ok-jetty-idle"
# These depend on which other processes were read.
RELATIVE = {("processes", "label"), ("findings", "rank")}


def comparable(tables):
    """Each table as a bag of rows, with processes named by their first file, and findings by their title."""
    paths = {}
    for row in tables["evidence"]:
        paths.setdefault((row.get("bundle"), row["process"]), []).append(row["path"])
    titles = {(row.get("bundle"), row["finding"]): row["title"] for row in tables["findings"]}

    def cell(bundle, column, value):
        if value is not None and column == "process":
            value = min(paths[bundle, value])
        if value is not None and column in ("finding", "caused_by"):
            value = titles[bundle, value]
        if isinstance(value, datetime):
            return value.isoformat(" ", "microseconds")
        return (
            re.sub("^bundle(?=!/|$)", Path(bundle).name, value)
            if bundle and column in ("process", "path") and value
            else value
        )

    def cells(table, row):
        return tuple(
            (key, cell(row.get("bundle"), key, value))
            for key, value in row.items()
            if key != "bundle" and (table, key) not in RELATIVE
        )

    return {table: Counter(cells(table, row) for row in rows) for table, rows in tables.items()}


class Job(unittest.TestCase):
    def test_equals_one_machine_and_goes_on_past_a_bad_bundle(self):
        work = Path(self.enterContext(tempfile.TemporaryDirectory()))
        bundles = work / "bundles"
        subprocess.run(
            [ROOT / "scenarios" / "run", "--record-only", "--only", SCENARIOS, "--keep", work / "recorded"], check=True
        )
        for folder in (ROOT / "examples" / "thread-leak", *work.glob("recorded/*/*")):
            shutil.make_archive(bundles / folder.name, "gztar", folder)
        names = sorted(path.name for path in bundles.iterdir())
        subprocess.run(
            [CULPRIT, "export", *names, "--skip", ",".join(TOO_LARGE), "-o", work / "one"], cwd=bundles, check=True
        )
        (bundles / "empty.tar.gz").touch()
        (bundles / "bad 100%.tar.gz").write_text("Error from server: Forbidden\n")
        job = [ROOT / "spark" / "export.py", "--culprit", CULPRIT, "-o", work / "spark", bundles]
        done = subprocess.run(
            ["spark-submit", "--master", "local[2]", "--conf", "spark.ui.enabled=false", *job],
            cwd=work,
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

        tables = [table["name"] for table in json.loads((work / "one" / "schema.json").read_text())["tables"]]
        one = comparable(
            {
                name: [json.loads(line) for line in (work / "one" / f"{name}.jsonl").read_bytes().splitlines()]
                for name in tables
            }
        )
        spark = comparable({name: parquet.read_table(work / "spark" / name).to_pylist() for name in tables})
        for name in tables:
            with self.subTest(name):
                self.assertEqual((list(one[name] - spark[name])[:2], list(spark[name] - one[name])[:2]), ([], []))
        for name in ("findings", "threads", "frames", "gc_events", "heap_classes"):
            self.assertTrue(one[name], name)
        self.assertEqual(one["processes"].total(), len(names))
        bad, empty = parquet.read_table(work / "spark" / "failures").sort_by("bundle").to_pylist()
        self.assertRegex(bad["bundle"] + bad["problem"], r"(?s)bad 100%.*holds no evidence")
        self.assertRegex(empty["bundle"] + empty["problem"], r"empty\.tar\.gz.*is empty")
        print(f"{len(names)} bundles, {len(tables)} tables, {sum(rows.total() for rows in one.values())} equal rows")
