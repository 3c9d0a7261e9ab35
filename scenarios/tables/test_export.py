import csv
import functools
import json
import shutil
import subprocess
import unittest
from collections import Counter, defaultdict

from harness import culprit, new_folder, side_by_side
from runner.install import find_or_install
from runner.model import RunError
from shop import PASSWORD, evidence, rows

MUTEX_PROFILE = """--- mutex:
cycles/second=1000000000
sampling period=1
2500000000 4 @ 0x46d1a5 0x4a0c11
#\t0x46d1a4\tsync.(*Mutex).Unlock+0x64\t/usr/lib/go/src/sync/mutex.go:223
#\t0x4a0c10\tmain.(*Till).Open+0x30\t/src/shop/till.go:17

"""


@functools.cache
def exported(layout):
    folder = new_folder() / "tables"
    done = culprit("export", evidence(), "-o", folder, "--format", layout)
    assert done.returncode == 0, done.stderr
    return folder


def schema_of(folder):
    return json.loads((folder / "schema.json").read_text())


def contents_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class DuckDB(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        def program_in(prefix):
            return prefix / "bin" / "duckdb" if (prefix / "bin" / "duckdb").exists() else None

        try:
            on_path = shutil.which("duckdb")
            cls.program = on_path or find_or_install("duckdb", "DUCKDB_HOME", [], "duckdb-cli", program_in)
        except RunError as error:
            if shutil.which("micromamba"):
                raise
            raise unittest.SkipTest(str(error))

    def ask(self, folder, sql):
        command = [self.program, "-init", "duckdb.sql", "-bail", "-json", "-c", sql]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        return [tuple(row.values()) for row in json.loads(done.stdout)]

    def test_every_cell_loads_as_its_type_and_is_null_where_it_is_in_sql(self):
        tables = schema_of(exported("jsonl"))["tables"]
        counts = {t["name"]: " || ' ' || ".join(f'count("{c["name"]}")' for c in t["columns"]) for t in tables}
        sql = " UNION ALL ".join(f"SELECT '{name}', count(*), {cells} FROM {name}" for name, cells in counts.items())
        expected = sorted(rows(sql))
        self.assertEqual([row[:2] for row in expected], sorted((table["name"], table["rows"]) for table in tables))
        self.assertGreater(sum(row[1] > 0 for row in expected), 14)
        for layout in ["jsonl", "csv"]:
            self.assertEqual(sorted(self.ask(exported(layout), sql)), expected)

    def test_joins_give_what_they_give_in_sql(self):
        sql = """SELECT process, name, function, depth FROM threads JOIN frames USING (process, stack)
                 UNION ALL SELECT process, type, function, depth FROM jfr_events JOIN frames USING (process, stack)
                 UNION ALL SELECT o.process, o.class, field, bytes FROM heap_objects o JOIN heap_references r
                   ON (r.heap, r.target) = (o.heap, o.address) WHERE r.source_class = 'shop.Order'"""
        expected = Counter(rows(sql))
        self.assertIn("a \x1b[2J, b", {row[1] for row in expected})
        self.assertEqual(Counter(self.ask(exported("jsonl"), sql)), expected)


class Stacks(unittest.TestCase):
    def test_pprof_reads_what_the_folded_text_says(self):
        go = new_folder()
        (go / "mutex.txt").write_text(MUTEX_PROFILE)
        self.assertEqual(culprit("export", go / "mutex.txt", "-o", go / "tables").returncode, 0)
        waits = (go / "tables/profiles/p1-mutex-1.folded").read_text()
        self.assertEqual(waits, "main.(*Till).Open;sync.(*Mutex).Unlock 2500000000\n")
        folded = [*exported("jsonl").glob("profiles/*.folded"), *go.glob("tables/profiles/*.folded")]
        self.assertLess({"p1-threads-1", "p1-locks", "p1-thread-starts"}, {path.stem for path in folded})

        def traces_in(path):
            unit = "ns" if "locks" in path.name or "mutex" in path.name else "B" if "alloc" in path.name else "count"
            command = ["go", "tool", "pprof", "-traces", f"-unit={unit}", path.with_suffix(".pb")]
            return subprocess.run(command, capture_output=True, text=True, check=True).stdout

        for path, traces in side_by_side(traces_in, folded).items():
            weights = Counter()
            for trace in traces.split("-----------+" + 55 * "-" + "\n")[1:-1]:
                weight, frames = trace.split(maxsplit=1)
                stack = ";".join(line.strip() for line in reversed(frames.splitlines()))
                weights[stack] += int(weight.rstrip("nsBcount"))
            lines = [line.rsplit(" ", 1) for line in path.read_text().splitlines()]
            self.assertEqual(weights, {stack: int(weight) for stack, weight in lines}, path.name)

    def test_every_thread_is_counted(self):
        for dump, threads in rows("SELECT dump, threads FROM dumps WHERE process = 'p1'"):
            lines = (exported("csv") / f"profiles/p1-threads-{dump}.folded").read_text().splitlines()
            self.assertEqual(sum(int(line.split()[-1]) for line in lines), threads)

    def test_the_trace_has_each_pause_and_wait_on_a_named_track_without_overlap(self):
        events = json.loads((exported("jsonl") / "traces/p1.json").read_text())["traceEvents"]
        names = {event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}
        tracks = defaultdict(list)
        for event in events:
            if event["ph"] == "X":
                tracks[names[event["tid"]]].append(event)
        for slices in tracks.values():
            self.assertTrue(all(a["ts"] + a["dur"] <= b["ts"] for a, b in zip(slices, slices[1:])))
        pauses = rows("SELECT uptime_seconds, pause_seconds FROM gc_events WHERE pause_seconds NOT NULL ORDER BY 1")
        self.assertEqual(len(tracks["GC pauses"]), len(pauses))
        self.assertAlmostEqual(tracks["GC pauses"][0]["ts"] / 1e6, pauses[0][0], 3)
        self.assertAlmostEqual(tracks["GC pauses"][0]["dur"] / 1e6, pauses[0][1], 3)
        (clerk,) = (slices for name, slices in tracks.items() if name.startswith("=1+1"))
        self.assertEqual(clerk[0]["args"]["subject"], "shop.Till")


class Safety(unittest.TestCase):
    def test_no_secret_and_no_formula(self):
        for path, contents in {**contents_of(exported("jsonl")), **contents_of(exported("csv"))}.items():
            self.assertNotIn(PASSWORD.encode(), contents, path)
        texts = set()
        for table in schema_of(exported("csv"))["tables"]:
            columns = [column["name"] for column in table["columns"] if column["type"] == "text"]
            with open(exported("csv") / table["file"], newline="") as file:
                texts |= {row[name] for row in csv.DictReader(file) for name in columns}
        self.assertLess({"'=1+1", "a \\u001b[2J, b"}, texts)
        self.assertEqual([text for text in texts if text.startswith(("=", "+", "-", "@"))], [])

    def test_only_an_earlier_export_is_replaced_and_only_on_request(self):
        folder, threads = new_folder(), evidence() / "threads.txt"
        (folder / "notes.txt").write_text("mine")
        self.assertEqual(culprit("export", threads, "-o", folder).returncode, 0)
        before = contents_of(folder)
        self.assertIn("--overwrite replaces it", culprit("export", threads, "-o", folder, "--format", "csv").stderr)
        self.assertEqual(contents_of(folder), before)
        shutil.copy(threads, folder / "profiles")
        self.assertIn("is an input", culprit("export", folder / "profiles", "-o", folder, "--overwrite").stderr)
        done = culprit("export", threads, "-o", folder, "--overwrite", "--format", "csv", "--tables", "dumps")
        self.assertEqual(done.returncode, 0)
        names = {path.name for path in folder.iterdir()}
        self.assertEqual(names, {"notes.txt", "dumps.csv", "duckdb.sql", "schema.json"})
        (folder / "schema.json").write_text("{}")
        self.assertIn("is in the way", culprit("export", threads, "-o", folder, "--overwrite").stderr)

    def test_a_failed_export_leaves_nothing_and_spares_the_earlier_one(self):
        folder = new_folder()
        small_files = ["prlimit", "--fsize=200000"]
        done = culprit("export", evidence(), "-o", folder / "new", prefix=small_files)
        self.assertEqual((done.returncode, list(folder.iterdir())), (2, []))
        self.assertIn("File too large", done.stderr)
        culprit("export", evidence() / "threads.txt", "-o", folder)
        before = contents_of(folder)
        self.assertEqual(culprit("export", evidence(), "-o", folder, "--overwrite", prefix=small_files).returncode, 2)
        self.assertEqual(contents_of(folder), before)
