"""Slow safepoints, watched from outside. $CULPRIT_WIDE adds other collectors, containers and hosts."""

import os
import platform
import re
import shutil
import signal
import subprocess
import sys
import time
import unittest
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from harness import (
    CULPRIT, culprit, faults_in, jdk, jvm, members_of, new_folder, report_of, scenario_named, side_by_side,
    thread_states,
)
from runner.jvm.build import compile_programs
from runner.jvm.catalogue import POLLS
from runner.jvm.stage import RIVAL, placement_of
from runner.model import Verdict
from runner.process import started

SICK = "safepoint-counted-loop"
IN_LOOP = Verdict("slow-safepoint", "settlement-1 Settlement.checksum", innocent="printSummary request-handler runLoop")
SHAPES = ("arithmetic", "digest", "lookup", "nested", "copying", "entered")
NO_POLLS = ("-XX:+UnlockExperimentalVMOptions", "-XX:-UseCountedLoopSafepoints")
RESTRICTED = [sys.executable, str(Path(__file__).with_name("restrict_ptrace.py"))]
wide = unittest.skipUnless("CULPRIT_WIDE" in os.environ, "set CULPRIT_WIDE")


def delays_in(text):
    """The lines about each delay, with the name of its thread."""
    return re.findall(r'(?ms)^Late thread: "([^\n]*)"(.*?)\n\n', text)


@unittest.skipUnless(platform.machine() == "x86_64", "stacks are read on x86-64 only")
class Safepoints(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        settlement = scenario_named(SICK)
        others = [replace(settlement, command=command) for command in ("loops.LoopShapes", "shop.Analytics")]
        cls.build = compile_programs(jdk(), [settlement, *others], new_folder() / "classes")

    @contextmanager
    def program(self, command, *flags, prefix=(), java=None):
        options = ["-Xmx64m", "-Xbatch", *(flags or ["-XX:+UseSerialGC"]), "-cp", str(self.build.folder)]
        line = [*placement_of(scenario_named(SICK)), *prefix, str(java or jdk().tool("java")), *options]
        with started([*line, *f"example.{command}".split()], new_folder() / "output.txt") as process:
            process.await_line("ready")
            yield process

    def watch(self, pid, seconds=4, prefix=()):
        """The evidence, and the report on the whole bundle."""
        bundle = new_folder() / "bundle.tar.gz"
        done = culprit("capture", pid, "--duration", seconds, "-o", bundle, prefix=prefix)
        self.assertEqual(done.returncode, 0, done.stderr)
        return members_of(bundle)["safepoints.txt"].decode(), report_of(bundle)

    def test_names_the_loop_and_spares_one_that_polls(self):
        def diagnose(flags):
            with jvm(self.build, SICK, *flags) as pid:
                return report_of("--pid", pid, "--duration", 4)

        polls = (POLLS, "-XX:LoopStripMiningIter=1000") if jdk().version > 8 else (POLLS,)
        sick, healthy = side_by_side(diagnose, [(), polls]).values()
        self.assertEqual(faults_in(sick, IN_LOOP), [])
        self.assertEqual(faults_in(healthy, None), [])
        self.assertIn("safepoint-watch", [entry["kind"] for entry in healthy["evidence"]])

    def test_places_each_shape_of_loop_among_innocent_ones(self):
        bundle = new_folder() / "bundle.tar.gz"
        with self.program("loops.LoopShapes") as process:
            done = culprit("capture", process.pid, "--duration", 60, "--no-record", "-o", bundle)
        self.assertIn("ended", done.stderr)
        text = members_of(bundle)["safepoints.txt"].decode()
        # Each thread is named after the method with its loop.
        tops = [(thread, re.search(r"(?s)code=java.*?at \S+\.(\w+)\(", lines)) for thread, lines in delays_in(text)]
        places = {(thread, top[1]) for thread, top in tops if top}
        self.assertEqual(places, {(shape, shape) for shape in SHAPES}, text)
        self.assertRegex(text, r"at java.lang.Thread.run\(Thread.java:\d+\) interpreted")

    def test_the_thread_runs_on_when_culprit_is_killed_during_the_stop(self):
        with self.program("memory.Settlement int") as process:
            command = [*RESTRICTED, "hang", CULPRIT, "--pid", str(process.pid)]
            with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as capture:
                while "t" not in thread_states(process.pid):
                    self.assertIsNone(capture.poll(), "no thread was stopped")
                    time.sleep(0.02)
                capture.kill()
            self.assertNotIn("t", thread_states(process.pid))
            # A dump needs every thread to reach a safepoint.
            self.assertIn("settlement-1", self.dump_of(process.pid))

    def dump_of(self, pid):
        bundle = new_folder() / "bundle.tar.gz"
        culprit("capture", pid, "--duration", 0, "-o", bundle)
        return members_of(bundle)["t1-threads.txt"].decode()

    def test_names_the_thread_without_ptrace(self):
        with self.program("memory.Settlement int") as process:
            text, report = self.watch(process.pid, prefix=[*RESTRICTED, "deny"])
        self.assertIn("No stack: ptrace is denied", text)
        self.assertEqual(faults_in(report, replace(IN_LOOP, names="settlement-1")), [])

    @wide
    def test_names_the_thread_under_each_collector_and_layout(self):
        layouts = [
            (8, "-XX:+UseG1GC"),
            (8, "-XX:+UseParallelGC -XX:-UseCompressedOops -XX:-UsePerfData -XX:-TieredCompilation"),
            (8, "-XX:+UseSerialGC -XX:ObjectAlignmentInBytes=32 -XX:HeapBaseMinAddress=200g"),
            (11, "-XX:+UseZGC"),
            (17, "-XX:+UseShenandoahGC"),
            (21, "-XX:+UseZGC -XX:+ZGenerational"),
            (25, "-XX:+UseG1GC -XX:+UseCompactObjectHeaders"),
        ]
        for flags in (flags for first, flags in layouts if jdk().version >= first):
            with self.subTest(flags), self.program("memory.Settlement int", *NO_POLLS, *flags.split()) as process:
                text, report = self.watch(process.pid)
                self.assertRegex(text, r'"settlement-1" nid=\d+ id=\d+')
                self.assertEqual(faults_in(report, IN_LOOP), [])

    @wide
    def test_gives_the_ids_of_the_jvms_own_pid_namespace(self):
        container = ["unshare", "--pid", "--fork", "--mount-proc", "--kill-child"]
        with self.program("memory.Settlement int", prefix=container) as process:
            text, report = self.watch(int(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()))
        self.assertRegex(text, r'(?s)pid=1 .*"settlement-1" nid=\d\d ')
        self.assertEqual(faults_in(report, IN_LOOP), [])

    @wide
    def test_needs_no_symbols(self):
        unused = shutil.ignore_patterns("jmods", "docs", "src.zip", "man")
        home = shutil.copytree(jdk().home, new_folder() / "jdk", ignore=unused, ignore_dangling_symlinks=True)
        subprocess.run(["strip", *home.rglob("server/libjvm.so")], check=True)
        libraries = ["env", f"LD_LIBRARY_PATH={jdk().home.parent}"]
        with self.program("memory.Settlement int", prefix=libraries, java=home / "bin" / "java") as process:
            text, report = self.watch(process.pid)
        self.assertNotIn("operation=", text)
        self.assertEqual(faults_in(report, IN_LOOP), [])

    @wide
    def test_blames_no_thread_that_is_only_denied_a_cpu(self):
        core = ["taskset", "-c", str(max(os.sched_getaffinity(0)))]
        with self.program("shop.Analytics", prefix=core) as process, ExitStack() as rivals:
            worker = re.search(r'"analytics-1".* nid=(\w+)', self.dump_of(process.pid))
            os.sched_setscheduler(int(worker[1], 0), os.SCHED_IDLE, os.sched_param(0))
            for _ in range(3):
                rivals.enter_context(started([*core, sys.executable, "-c", RIVAL], Path(os.devnull)))
            text, report = self.watch(process.pid, 6)
        self.assertIn("analytics-1", dict(delays_in(text)))
        self.assertIn(" stops=0 ", text)
        self.assertEqual(faults_in(report, None), [])

    @wide
    def test_a_stopped_jvm_stays_stopped(self):
        with self.program("memory.Settlement int") as process:
            time.sleep(0.8)
            os.kill(process.pid, signal.SIGSTOP)
            text, _ = self.watch(process.pid, 1)
            self.assertEqual(thread_states(process.pid), {"T"})
        self.assertIn(" stops=0 ", text)
