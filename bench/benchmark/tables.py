"""What queries and exports take."""

from __future__ import annotations

import http.client
import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode, urlsplit

# {address} is that of an object in the middle of the heap.
QUERIES: dict[str, list[str]] = {
    "threads-200.txt": ["SELECT state, count(*) FROM threads GROUP BY state"],
    "threads-200k.txt": [
        "SELECT state, count(*) FROM threads GROUP BY state",
        "SELECT count(*) FROM threads a JOIN threads b ON b.thread = a.waits_for",
        "SELECT count(*) FROM threads JOIN frames USING (process, stack)",
    ],
    "gc-g1-140k.log": ["SELECT count(*) FROM gc_events WHERE uptime_seconds BETWEEN 1000 AND 1060"],
    "heap-1g.hprof": [
        "SELECT * FROM heap_objects WHERE address = '{address}'",
        "SELECT class, count(*), sum(bytes) FROM heap_objects GROUP BY class ORDER BY 3 DESC",
        "SELECT bytes, count(*) FROM heap_objects GROUP BY bytes",
        "SELECT class, length, count(*) FROM heap_objects GROUP BY class, length",
        "SELECT * FROM heap_references WHERE target = '{address}'",
        "SELECT root_path('{address}')",
        "SELECT max(string(address)) FROM heap_objects WHERE class = 'java.lang.String'",
    ],
    "jfr-busy.jfr": [
        "SELECT type, count(*) FROM jfr_events GROUP BY type",
        "SELECT sum(fields ->> 'bytesRead') FROM jfr_events WHERE type = 'jdk.SocketRead'",
    ],
}

Ask = Callable[[str], tuple[float, list[list[dict[str, str]]]]]


@contextmanager
def _explorer(culprit: str, path: Path) -> Iterator[Ask]:
    """Gives the milliseconds and the rows of a query on loaded evidence."""
    with subprocess.Popen([culprit, "serve", str(path)], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url = urlsplit(server.stdout.readline().split()[-1])
            connection = http.client.HTTPConnection(url.netloc)

            def ask(sql: str) -> tuple[float, list[list[dict[str, str]]]]:
                start = time.perf_counter()
                while True:
                    connection.request("GET", f"{url.path}api/query?{urlencode({'sql': sql})}")
                    response = connection.getresponse()
                    answer = json.load(response)
                    if response.status == 200:
                        return 1000 * (time.perf_counter() - start), answer["rows"]
                    if response.status != 202:
                        raise RuntimeError(f"{sql}: {answer['error']}")

            yield ask
        finally:
            server.terminate()


def print_queries(culprit: str, paths: dict[str, Path], runs: int) -> None:
    print("| input | query | first, ms | again, ms |\n| --- | --- | ---: | ---: |")
    for name, path in paths.items():
        with _explorer(culprit, path) as ask:
            middle = ask("SELECT address FROM heap_objects LIMIT 1 OFFSET 9000000")[1]
            for sql in QUERIES[name]:
                times = [ask(sql.format(address=middle[0][0]["text"] if middle else ""))[0] for _ in range(runs + 1)]
                shown = sql.format(address="...")
                print(f"| `{name}` | `{shown}` | {times[0]:.1f} | {min(times[1:]):.1f} |", flush=True)


def print_exports(culprit: str, paths: dict[str, Path]) -> None:
    print("| input | rows | MB written | export, s | MiB |\n| --- | ---: | ---: | ---: | ---: |")
    for name, path in paths.items():
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            command = ["time", "-f", "%e %M", culprit, "export", str(path), "-o", folder, "-q"]
            seconds, kibibytes = subprocess.run(command, check=True, stderr=subprocess.PIPE).stderr.split()[-2:]
            rows = sum(table["rows"] for table in json.loads((Path(folder) / "schema.json").read_text())["tables"])
            size = sum(file.stat().st_size for file in Path(folder).rglob("*"))
        costs = f"{float(seconds):.2f} | {int(kibibytes) / 1024:.0f}"
        print(f"| `{name}` | {rows:,} | {size / 1e6:.1f} | {costs} |", flush=True)
