"""`culprit watch` against a real JVM, a real Go program and a real Prometheus."""

import fcntl
import functools
import json
import os
import pty
import re
import shutil
import signal
import socket
import struct
import subprocess
import termios
import time
import unittest
import urllib.error
import urllib.parse
import urllib.request
from contextlib import ExitStack, contextmanager
from pathlib import Path

from harness import CULPRIT, culprit, jdk, members_of, new_folder, report_of
from runner.go import toolchains

HERE = Path(__file__).resolve().parent
PACKAGING = HERE.parents[1] / "packaging"
MEBIBYTE = 1 << 20


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
    return result


def fetch(url):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=10) as answer:
        return answer.read().decode()


@contextmanager
def started(command, **options):
    with subprocess.Popen([str(word) for word in command], text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@functools.cache
def programs():
    folder = new_folder()
    subprocess.run([jdk().tool("javac"), "-d", folder, HERE / "watched" / "Holder.java"], check=True)
    toolchains.default().build("holder", folder)
    return folder


@functools.cache
def prometheus_folder():
    """Debian's package is only unpacked, because to install it would start a server that listens everywhere."""
    if shutil.which("promtool"):
        return Path(shutil.which("promtool")).parent
    if not shutil.which("apt-get"):
        raise unittest.SkipTest("needs prometheus and promtool on PATH")
    folder = new_folder()
    download = "apt-get download -qq prometheus"
    script = f"({download} || (apt-get update -qq && {download})) && dpkg -x prometheus_*.deb ."
    subprocess.run(script, shell=True, cwd=folder, check=True, capture_output=True)
    return folder / "usr" / "bin"


class Holder:
    def __init__(self, process):
        self.process, self.pid = process, process.pid
        assert process.stdout.readline() == "ready\n"

    def take(self, what, count):
        print(what, count, file=self.process.stdin, flush=True)
        assert self.process.stdout.readline() == "done\n"


class Watcher:
    def __init__(self, process, history, log):
        self.process, self.history, self.log = process, history, log
        self.url = self.wait_for(r"the metrics are at (\S+)\n")[1]

    def wait_for(self, pattern):
        return eventually(lambda: re.search(pattern, self.log.read_text()))

    def metrics(self):
        lines = [line.rsplit(" ", 1) for line in fetch(self.url).splitlines() if not line.startswith("#")]
        return {name.removeprefix("culprit_"): float(value) for name, value in lines}

    def bundles(self):
        return sorted(Path(f"{self.history}.bundles").glob("*.tar.gz"))

    def stop(self):
        self.process.terminate()
        assert self.process.wait(60) == 0, self.log.read_text()


class WatchCase(unittest.TestCase):
    def setUp(self):
        self.running = ExitStack()
        self.addCleanup(self.running.close)

    def holder(self, *command):
        return Holder(self.running.enter_context(started(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)))

    def jvm(self, *flags):
        holder = self.holder(jdk().tool("java"), "-Xmx128m", "-Xss256k", *flags, "-cp", programs(), "Holder")
        # A JVM that is killed leaves its counters behind.
        self.running.callback(lambda: holder.process.communicate(timeout=30))
        return holder

    def go(self):
        return self.holder(programs() / "holder")

    def watch(self, target, *options, history=None):
        folder = new_folder()
        history, log = history or folder / "app.history", folder / "log"
        command = [CULPRIT, "watch", target.pid, "-o", history, "--interval=0.1", "--listen=0", "--capture-duration=0"]
        with log.open("w") as output:
            process = self.running.enter_context(started([*command, *options], stdout=output, stderr=output))
        return Watcher(process, history, log)

    def alarms(self, history):
        findings = report_of(history)["findings"]
        return [(one["rule"], [c["name"] for c in one["culprits"]]) for one in findings if one["severity"] != "info"]


class Leaks(WatchCase):
    def test_leaks_are_found_and_captured_and_a_pool_that_fills_is_not(self):
        leaking, filling, locking = self.jvm(), self.jvm(), self.go()
        watchers = [self.watch(leaking), self.watch(filling), self.watch(locking, "--no-capture")]
        start = time.monotonic()
        for step in range(1, 400):
            leaking.take("executors", 1)
            filling.take("worker-#", 1)
            locking.take("threads", 2)
            time.sleep(max(0, start + step / 8 - time.monotonic()))
            if all("[thread-leak]" in watcher.log.read_text() for watcher in watchers[::2]):
                break
        self.assertRegex(watchers[0].log.read_text(), r"`pool-\*` threads are leaking, at [78]\S* a second.*the limit of")
        self.assertGreater(watchers[0].metrics()['limit_forecast_seconds{rule="thread-leak"}'], 0)
        watchers[1].stop()
        watchers[2].stop()
        self.assertEqual(self.alarms(watchers[1].history), [])
        self.assertEqual(self.alarms(watchers[2].history), [("thread-leak", [])])
        self.assertEqual(watchers[1].bundles() + watchers[2].bundles(), [])

        watchers[0].wait_for("saved ")
        (bundle,) = watchers[0].bundles()
        self.assertTrue(any(b'"pool-100-thread-1"' in contents for contents in members_of(bundle).values()))
        leaking.process.terminate()
        self.assertEqual(watchers[0].process.wait(30), 0)
        self.assertRegex(watchers[0].log.read_text(), rf"process {leaking.pid} has ended\n(.|\n)*cause\[thread-leak\]")
        self.assertEqual(self.alarms(watchers[0].history), [("thread-leak", ["pool-*"])])

    def test_thresholds_keep_to_the_cool_down_across_a_kill_and_to_the_budget(self):
        jvm = self.jvm()
        jvm.take("files", 100)
        first = self.watch(jvm, "--capture-above", "open_files=90")
        first.wait_for("saved ")
        (own,) = first.bundles()
        foreign = Path(shutil.copy(own, own.with_name("culprit-by-hand.tar.gz")))
        first.metrics()
        first.process.kill()
        first.process.wait()
        cooling = self.watch(jvm, "--capture-above", "open_files=90", history=first.history)
        cooling.wait_for("threshold: open_files is 1")
        cooling.stop()
        self.assertNotIn("capturing", cooling.log.read_text())
        budget = own.stat().st_size * 3 // 2
        tight = self.watch(jvm, "--capture-above=open_files=90", "--cool-down=0", f"--disk-budget={budget}", history=first.history)
        tight.wait_for(f"deleted {own.name}")
        self.assertEqual((own.exists(), foreign.exists(), len(tight.bundles())), (False, True, 2))


class Figures(WatchCase):
    def test_they_are_those_of_the_process(self):
        # Such as `G1,Parallel,Z,Shenandoah`.
        for collector in os.environ.get("CULPRIT_COLLECTORS", "G1").split(","):
            with self.subTest(collector):
                jvm = self.jvm(f"-XX:+Use{collector}GC", "-XX:MaxMetaspaceSize=64m")
                watcher = self.watch(jvm)
                before = watcher.metrics()
                self.assertNotIn("heap_live_bytes", before)
                for what, count in [("files", 40), ("db-#-sender-of-many", 30), ("kibibytes", 20480), ("collections", 2)]:
                    jvm.take(what, count)
                eventually(lambda: watcher.metrics().get("heap_live_bytes", 0) > 20 * MEBIBYTE)
                eventually(lambda: watcher.metrics().get('family_threads{family="db-*"}') == 30)
                eventually(lambda: watcher.metrics()["threads"] == len(os.listdir(f"/proc/{jvm.pid}/task")))
                eventually(lambda: watcher.metrics()["open_files"] == len(os.listdir(f"/proc/{jvm.pid}/fd")))
                eventually(lambda: watcher.metrics()["heap_live_bytes"] < 32 * MEBIBYTE)
                after = watcher.metrics()
                self.assertEqual(after['metaspace_bytes_limit{setting="MaxMetaspaceSize"}'], 64 * MEBIBYTE)
                self.assertTrue(80 < after['heap_live_bytes_limit{setting="-Xmx"}'] / MEBIBYTE < 129)
                self.assertGreater(after["gc_seconds_total"], before["gc_seconds_total"])
                self.assertGreater(after["classes"], 300)

    def test_a_jvm_without_counters_is_still_watched_and_the_verdict_says_what_is_missing(self):
        done = culprit("watch", self.jvm("-XX:+PerfDisableSharedMem").pid, "--duration=0.3", "--interval=0.1")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(done.stdout, r"threads \d+; open files")
        self.assertIn("The JVM shares no counters", done.stdout)

    def test_a_terminal_gets_a_picture(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
        command = [CULPRIT, "watch", self.go().pid, "-o", new_folder() / "h", "--interval=0.1", "--duration=20"]
        with started(command, stdout=terminal, env={"TERM": "xterm", "NO_COLOR": "1"}):
            os.close(terminal)
            shown = b""
            while shown.count(b"\x1b[H") < 4:
                shown += os.read(screen, 4096)
        self.assertRegex(shown.decode(errors="replace"), r"threads +\d+ +\d+ +[\d,]+  [▁-█]{3}")


class Histories(WatchCase):
    def test_one_survives_a_kill_has_one_writer_and_keeps_runs_apart(self):
        one, other = self.go(), self.go()
        first = self.watch(one)
        history = first.history
        eventually(lambda: history.read_text().count("\nsample") >= 3)
        second = culprit("watch", other.pid, "-o", history)
        self.assertEqual((second.returncode, "another `culprit watch`" in second.stderr), (2, True))
        first.process.kill()
        first.process.wait()
        kept = history.read_text().splitlines()[:5]
        resumed = self.watch(one, history=history)
        resumed.wait_for("going on with")
        resumed.process.send_signal(signal.SIGINT)
        self.assertEqual(resumed.process.wait(30), 0)
        self.assertEqual(history.read_text().splitlines()[:5], kept)
        self.assertIn("this is run 2", culprit("watch", other.pid, "-o", history, "--duration=0").stdout)
        self.assertEqual([run["pid"] for run in report_of(history)["sections"]["processes"]], [one.pid, other.pid])
        self.assertEqual(history.stat().st_mode & 0o777, 0o600)

    def test_none_is_made_when_it_cannot_start(self):
        history, go = new_folder() / "h", self.go()
        with started(["cat"], stdin=subprocess.PIPE) as other, socket.create_server(("127.0.0.1", 0)) as taken:
            for arguments, status, reason in [
                ([other.pid], 4, "neither a JVM nor a Go program"),
                ([go.pid, "--listen", taken.getsockname()[1]], 2, "cannot listen"),
                ([go.pid, "--bundles", history / "no" / "such"], 2, "cannot save bundles"),
                ([go.pid, "--interval", "0"], 2, "give a time"),
                ([go.pid, "--capture-above", "thread=5"], 2, "the figures are threads"),
            ]:
                done = culprit("watch", *arguments, "-o", history)
                self.assertEqual((done.returncode, reason in done.stderr), (status, True), done.stderr)
            self.assertIsNone(other.poll())
        self.assertFalse(history.exists())


class Packaging(WatchCase):
    def promtool(self, *arguments, **options):
        done = subprocess.run([prometheus_folder() / "promtool", *arguments], capture_output=True, text=True, **options)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_the_alerts_fire_when_they_should(self):
        self.promtool("check", "rules", PACKAGING / "culprit-alerts.yml")
        self.promtool("test", "rules", PACKAGING / "culprit-alerts.test.yml")

    def test_prometheus_scrapes_it_and_answers_the_dashboard(self):
        jvm = self.jvm("-XX:MaxMetaspaceSize=64m")
        watcher = self.watch(jvm)
        self.assertTrue(watcher.url.startswith("http://127.0.0.1:"))
        for name in ['a"b\\c', "token=hunter", "aaaaaaaaaaaaaaé", "collections"]:
            jvm.take(name, 2)
        eventually(lambda: {"heap_live_bytes", 'family_threads{family="token=***"}'} <= set(watcher.metrics()))
        text = fetch(watcher.url)
        self.assertNotIn("hunter", text + watcher.history.read_text())
        self.promtool("check", "metrics", input=text)
        with self.assertRaises(urllib.error.HTTPError):
            fetch(watcher.url + "/other")

        instance = urllib.parse.urlparse(watcher.url).netloc
        query = self.prometheus(instance)
        eventually(lambda: query("rate(culprit_cpu_seconds_total[1m])"))
        self.assertEqual(query(r'culprit_family_threads{family="a\"b\\c"}')[0]["value"][1], "2")
        # These take a leak, which another test has, and a CPU limit.
        absent = {"culprit_limit_forecast_seconds", "culprit_quota_periods_total", "culprit_throttled_periods_total"}
        dashboard = (PACKAGING / "culprit-dashboard.json").read_text()
        for panel in json.loads(dashboard)["panels"]:
            for target in panel["targets"]:
                found = query(target["expr"].replace("$instance", instance).replace("$__rate_interval", "1m"))
                self.assertTrue(found or any(name in target["expr"] for name in absent), target["expr"])
        used = set(re.findall(r"culprit_\w+", dashboard + (PACKAGING / "culprit-alerts.yml").read_text()))
        self.assertEqual(used - absent - set(re.findall(r"# TYPE (\w+)", text)), set())

    def prometheus(self, instance):
        folder = new_folder()
        job = {"job_name": "culprit", "scrape_interval": "200ms", "static_configs": [{"targets": [instance]}]}
        config = {"scrape_configs": [job], "rule_files": [str(PACKAGING / "culprit-alerts.yml")]}
        (folder / "prometheus.yml").write_text(json.dumps(config))
        options = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", "--web.listen-address=127.0.0.1:0"]
        with (folder / "log").open("w") as log:
            self.running.enter_context(started([prometheus_folder() / "prometheus", *options], cwd=folder, stderr=log))
        eventually(lambda: "ready to receive" in (folder / "log").read_text())
        address = eventually(lambda: re.search(r'"Listening on" address=(\S+)', (folder / "log").read_text()))[1]
        url = f"http://{address}/api/v1/query?query="
        return lambda expression: json.loads(fetch(url + urllib.parse.quote(expression)))["data"]["result"]

    @unittest.skipUnless(shutil.which("systemd-analyze"), "needs systemd")
    def test_systemd_accepts_the_unit(self):
        unit = shutil.copy(PACKAGING / "culprit-watch@.service", new_folder() / "culprit-watch@app.service")
        done = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True, check=False)
        self.assertEqual((done.returncode, "culprit-watch" in done.stderr), (0, False), done.stderr)
