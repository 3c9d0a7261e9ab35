import re
import signal
import subprocess
import unittest
from collections import Counter

from harness import CULPRIT, culprit, new_folder, report_of
from shop import HERE, PASSWORD, evidence, rows

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n"


def examples_under(heading):
    section = (HERE.parents[1] / "docs" / "sql.md").read_text().split(f"## {heading}\n")[1].split("\n## ")[0]
    return re.findall(r"```sql\n(.*?)```", section, re.DOTALL)


def column(answer, place):
    return Counter(row[place] for row in answer)


class Manual(unittest.TestCase):
    def test_the_ten_translations_of_oql(self):
        answers = [rows(sql, evidence() / "heap.hprof") for sql in examples_under("From Eclipse MAT's OQL")]
        exact, instances, matching, strings, fields, arrays, maps, entries, inbound, dominated = answers
        self.assertEqual(len(column(exact, 0)), 1000)
        self.assertEqual(column(instances, 1), {"shop.Order": 1000, "shop.GiftOrder": 1})
        self.assertLessEqual({"shop.Order": 1000, "shop.Customer": 2}.items(), column(matching, 1).items())
        self.assertTrue(all(name.startswith("shop.") for name in column(matching, 1)))
        self.assertIn(("jdbc:postgresql://db/shop?password=***",), strings)
        self.assertEqual(sorted(fields), [(996, "Zoë"), (997, "李明"), (998, "Zoë"), (999, "李明")])
        path = "Shop.ORDERS -> HashMap -> GiftOrder.card -> byte[]"
        self.assertEqual([row[1:] for row in arrays], [(3_000_000, path)])
        self.assertIn(1001, column(maps, 1))
        self.assertEqual(set(column(entries, 0)), {"gift", *(f"order-{number}" for number in range(1000))})
        self.assertEqual(column(entries, 1), column(instances, 0))
        by_field = Counter(row[1] for row in inbound if row[2] == "customer")
        self.assertEqual(by_field, {"shop.Order": 1000, "shop.GiftOrder": 1})
        self.assertEqual([row[1:] for row in dominated], [("byte[]", 3_000_016)])

    def test_the_examples(self):
        holders, in_class, waits = map(rows, examples_under("Examples"))
        self.assertEqual((holders[0][0], holders[0][2]), ("main", 3))
        self.assertEqual(column(in_class, 1), {"BLOCKED": 3})
        self.assertIn(("shop.Till", 3), [row[:2] for row in waits])


class Totals(unittest.TestCase):
    def summary(self, name, kind):
        entries = report_of(evidence() / name)["evidence"]
        return next(entry["summary"] for entry in entries if entry["kind"] == kind)

    def test_threads(self):
        (dump,) = self.summary("threads.txt", "thread-dump")["dumps"]
        sql = "SELECT count(*), sum(is_deadlocked) FROM threads"
        self.assertEqual(rows(sql, evidence() / "threads.txt"), [(dump["threads"], dump["deadlocked"])])

    def test_collections(self):
        summary = self.summary("gc.log", "gc-log")
        sql = """SELECT count(pause_seconds), sum(kind = 'full'), 1000 * sum(pause_seconds), 1000 * max(pause_seconds),
                 (SELECT count(*) FROM safepoints) FROM gc_events"""
        (totals,) = rows(sql, evidence() / "gc.log")
        for key, total in zip(["pauses", "full_gcs", "total_pause_ms", "max_pause_ms", "safepoints"], totals):
            self.assertAlmostEqual(total, summary[key], 2, key)

    def test_objects(self):
        summary, path = self.summary("heap.hprof", "heap-dump"), evidence() / "heap.hprof"
        for table in ["heap_objects", "heap_dominators"]:
            self.assertEqual(rows(f"SELECT count(*) FROM {table}", path), [(summary["objects"],)])
        histogram = {tuple(row[key] for key in ["class", "instances", "bytes"]) for row in summary["histogram"]}
        for table, count in [("heap_objects", "count(*)"), ("heap_classes", "sum(instances)")]:
            self.assertLess(histogram, set(rows(f"SELECT class, {count}, sum(bytes) FROM {table} GROUP BY 1", path)))
        top = {(row["address"], row["retained_bytes"]) for row in summary["top_dominators"]}
        self.assertLess(top, set(rows("SELECT address, retained_bytes FROM heap_dominators WHERE dominator = 'root'")))

    def test_events_and_classes(self):
        self.assertEqual(rows("SELECT count(*) FROM jfr_events"), [(self.summary("recording.jfr", "jfr")["events"],)])
        classes = self.summary("histogram.txt", "histogram")["classes"]
        self.assertEqual(rows("SELECT count(*) FROM histograms"), [(classes,)])
        self.assertEqual(rows("SELECT instances FROM histograms WHERE class = 'shop.Order'"), [(1000,)])


class CommandLine(unittest.TestCase):
    def test_secrets_are_shown_only_on_request(self):
        for sql in [
            "SELECT fields FROM jfr_events WHERE type = 'jdk.InitialEnvironmentVariable'",
            "SELECT string(field(address, 'DATABASE')) FROM heap_classes WHERE class = 'shop.Shop'",
        ]:
            self.assertNotIn(PASSWORD, str(rows(sql)))
            self.assertIn(PASSWORD, str(rows(sql, evidence(), "--secrets")))

    def test_text_is_aligned_limited_and_harmless(self):
        sql = "SELECT name, 10 * length(name) AS n FROM threads WHERE state = 'BLOCKED' ORDER BY name LIKE 'G%', name"
        done = culprit("query", sql, evidence() / "threads.txt", "--limit", "2")
        self.assertEqual(done.stdout, "name           n\n=1+1          40\na \\x1b[2J, b  90\n")
        self.assertIn("more than 2 rows", done.stderr)

    def test_a_mistake_is_found_before_the_evidence_is_read(self):
        done = culprit("query", "SELECT nmae FROM threads", "no-such-file")
        self.assertEqual(done.returncode, 2)
        self.assertEqual(done.stderr, "culprit: no such column: nmae, at line 1, column 8; did you mean `name`?\n")

    def test_a_stopped_query_leaves_no_file(self):
        folder = new_folder()
        command = ["query", ENDLESS + " WHERE i < 0", evidence() / "threads.txt", "-o", folder / "rows.csv"]
        done = culprit(*command, "--timeout", "0.05")
        self.assertEqual((done.returncode, done.stderr), (2, "culprit: the query was stopped after 50 ms\n"))
        with subprocess.Popen([CULPRIT, *command, "--timeout", "60"]) as query:
            while query.poll() is None and not any(folder.iterdir()):
                pass
            query.send_signal(signal.SIGINT)
        self.assertEqual(query.returncode, -signal.SIGINT)
        self.assertEqual(list(folder.iterdir()), [])
