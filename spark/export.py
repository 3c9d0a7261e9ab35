"""Runs `culprit export` on each bundle, wherever Spark can read it, and writes the tables as Parquet."""

from __future__ import annotations

import argparse
import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from pyspark import SparkFiles, StorageLevel
from pyspark.sql import SparkSession
from pyspark.sql.functions import from_json

TYPES = {
    "text": "string",
    "json": "string",
    "integer": "long",
    "real": "double",
    "boolean": "boolean",
    "timestamp": "timestamp_ntz",
}
TOO_LARGE = ("heap_objects", "heap_references", "heap_dominators", "jfr_events")
# What Spark can hold as one value.
LARGEST_BUNDLE = 2**31 - 1


def export(
    program: str, tables: list[str], bundle: str, content: bytes, seconds: float
) -> Iterator[tuple[str, str, str]]:
    """Each row of one bundle, as its table, the bundle and its JSON."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "bundle").write_bytes(content)
        command = [SparkFiles.get(program), "export", "bundle", "-o", "tables", "--tables", ",".join(tables), "--quiet"]
        try:
            done = subprocess.run(
                command, cwd=scratch, capture_output=True, text=True, errors="replace", timeout=seconds
            )
            problem = done.returncode and (done.stderr.strip() or f"ended with status {done.returncode}")
        except subprocess.TimeoutExpired:
            problem = f"took more than {seconds:g} seconds"
        if problem:
            yield "failures", bundle, json.dumps({"problem": problem})
            return
        for table in tables:
            with Path(scratch, "tables", f"{table}.jsonl").open(encoding="utf-8") as rows:
                yield from ((table, bundle, row) for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundles", nargs="+", help="files, folders or patterns; each file is one bundle")
    parser.add_argument("-o", "--output", required=True, help="gets a folder for each table")
    parser.add_argument("--culprit", required=True, type=Path, help="the binary, which is sent to the executors")
    parser.add_argument("--tables", help=f"with commas; by default all but {', '.join(TOO_LARGE)}")
    parser.add_argument("--timeout", type=float, default=1800, help="seconds for one bundle")
    options = parser.parse_args()
    program: Path = options.culprit.resolve()
    described = json.loads(subprocess.check_output([program, "query", "--schema", "--format", "json"]))["tables"]
    described = [table for table in described if "(" not in table["usage"]]  # those with arguments are only for queries
    schemas = {
        table["name"]: ", ".join(f"`{column['name']}` {TYPES[column['type']]}" for column in table["columns"])
        for table in described
    }
    tables = options.tables.split(",") if options.tables else [name for name in schemas if name not in TOO_LARGE]
    if unknown := set(tables) - set(schemas):
        parser.error(f"there is no table {min(unknown)}; there are {', '.join(schemas)}")

    spark = SparkSession.builder.appName("culprit export").getOrCreate()
    spark.sparkContext.addFile(str(program))
    files = spark.read.load(options.bundles, "binaryFile", recursiveFileLookup=True)
    fitting = files.where(files.length <= LARGEST_BUNDLE)
    rows = fitting.rdd.flatMap(lambda file: export(program.name, tables, file.path, file.content, options.timeout))
    # Spark passes over empty files without a word, and spells the paths in its listing in another way.
    listed = {unquote(uri).replace(":///", ":/", 1) for uri in files.inputFiles()}
    unread = sorted(listed - {file.path for file in fitting.select("path").collect()})
    refused = [("failures", path, json.dumps({"problem": "is empty, or larger than 2 GiB"})) for path in unread]
    # Each bundle is diagnosed once, and not once for each table.
    rows = rows.union(spark.sparkContext.parallelize(refused, 1)).toDF("name string, bundle string, json string")
    rows.persist(StorageLevel.DISK_ONLY)
    for name, schema in [*((name, schemas[name]) for name in tables), ("failures", "problem string")]:
        parsed = rows.where(rows.name == name).select(
            "bundle", from_json("json", schema, {"mode": "FAILFAST"}).alias("row")
        )
        parsed.select("bundle", "row.*").write.parquet(f"{options.output}/{name}")
    bundles, failures = len(listed), rows.where(rows.name == "failures")
    print(f"{bundles} bundles, of which {failures.count()} failed")
    if failures.count() == bundles:
        raise SystemExit(f"no bundle could be read; {options.output}/failures says why")


if __name__ == "__main__":
    main()
