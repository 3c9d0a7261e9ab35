import os
import re
import signal
import stat
import subprocess
import time
import unittest
from contextlib import contextmanager
from pathlib import Path

from harness import (
    CULPRIT, alarms_in, await_that, build_of, culprit, faults_in, jdk, jvm, kinds_in, members_of, new_folder, problems_in,
    report_of, side_by_side,
)
from runner.jvm import jdks
from runner.jvm.catalogue import LEAK_ORIGIN, MONITOR_PIN
from runner.model import RunError, Verdict
from runner.process import started

NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
needs_root = unittest.skipUnless(os.geteuid() == 0, "needs root")


def state_of(pid):
    return re.search(r"State:\s+(\w)", Path(f"/proc/{pid}/status").read_text())[1]


def leftovers(pid):
    return [path.name for path in Path(f"/proc/{pid}/root/tmp").iterdir() if path.name.startswith((".culprit", ".attach"))]


class Incidents(unittest.TestCase):
    def check(self, verdicts, on=None):
        build = build_of(*verdicts, on=on)

        def diagnose(name):
            with jvm(build, name) as pid:
                return report_of("--pid", pid)

        for name, report in side_by_side(diagnose, list(verdicts)).items():
            with self.subTest(name):
                self.assertIn("thread-dump", kinds_in(report))
                self.assertEqual(faults_in(report, verdicts[name]), [])

    def test_thread_leak_and_finalizer_backlog(self):
        backlog = Verdict("lock-convoy finalizer-backlog", "GatewayClient RouteTable", "HashMap", beside="gc-thrash")
        self.check(
            {
                "leak-replaced-queue": LEAK_ORIGIN,
                "ok-queues-closed": None,
                "finalizer-contended-lock": backlog,
                "ok-finalizer-keeps-up": None,
                # Starting a recording redefines the socket classes under this stack.
                "stuck-socket": Verdict("stuck-io", "StockClient.fetchLevel"),
            }
        )

    def test_pinned_virtual_threads(self):
        try:
            on = jdks.find(21)
        except RunError as error:
            self.skipTest(str(error))
        self.check({"pin-monitor": MONITOR_PIN, "ok-virtual-reentrant-lock": None}, on)


class WithQuietJvm(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.build = build_of("deadlock-monitors")

    @contextmanager
    def ledger(self, *flags, variant="ordered", prefix=(), arguments=(), env=None):
        """Yields the JVM's process. With a prefix that forks, that is its parent."""
        java = [str(jdk().tool("java")), "-Xmx128m", *flags, "-cp", ".", "example.shop.Ledger", variant, *arguments]
        command = ["env", "-C", str(self.build.folder), *prefix, *java]
        with started(command, new_folder() / "output.txt", env=env) as process:
            process.await_line("ready")
            yield process


class Bundles(WithQuietJvm):
    def test_holds_every_kind_of_evidence_and_no_secret(self):
        folder = new_folder()
        log = f"-Xloggc:{folder}/gc.log" if jdk().version == 8 else f"-Xlog:gc*,arguments:file={folder}/gc.log"
        # The JVM's own recording has the events of the environment on, and so the capture's holds them too.
        flags = ("-Dpin=hunter2", "-XX:OnError=login hunter2", "-XX:StartFlightRecording=name=own", log, "-Xmn2m")
        with self.ledger(*flags, arguments=["hunter2"], env={"PIN": "hunter2"}) as process:
            done = culprit("capture", process.pid, "--duration", 1, "-o", folder / "b.tar.gz")
            listed = culprit("ps")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(stat.S_IMODE((folder / "b.tar.gz").stat().st_mode), 0o600)
        self.assertEqual([name for name, data in members_of(folder / "b.tar.gz").items() if b"hunter2" in data], [])
        report = report_of(folder / "b.tar.gz")
        kinds = {"thread-dump", "proc", "vm-flags", "perf-counters", "safepoint-watch", "gc-log", "jfr", "manifest"}
        self.assertEqual(kinds_in(report), kinds)
        self.assertEqual(len(report["sections"]["processes"]), 1)
        self.assertIn("PIN", culprit("jfr", folder / "b.tar.gz", "--events", "Environment", "--limit", 0).stdout)
        self.assertRegex(listed.stdout, rf"(?m)^ +{process.pid} .* JVM .* example.shop.Ledger$")

    def test_streams_and_says_what_a_heap_dump_costs(self):
        with self.ledger() as process:
            done = culprit("capture", process.pid, "--duration", 0, "--heap", "-o", "-", text=False)
        self.assertIn(b"pauses process", done.stderr)
        bundle = new_folder() / "b.tar.gz"
        bundle.write_bytes(done.stdout)
        self.assertIn("heap-dump", kinds_in(report_of(bundle)))

    def test_keeps_the_bundle_when_the_disk_is_full(self):
        spare = new_folder()
        with self.ledger() as process:
            done = culprit("capture", process.pid, "--duration", 0, "-o", "/dev/full", prefix=["env", f"TMPDIR={spare}"])
        self.assertEqual(done.returncode, 4)
        self.assertIn("No space left", done.stderr)
        self.assertIn("t1-threads.txt", members_of(next(spare.iterdir())))

    def test_keeps_what_it_has_when_the_process_ends(self):
        bundle = new_folder() / "b.tar.gz"
        with self.ledger() as process:
            capture = subprocess.Popen([CULPRIT, "capture", str(process.pid), "--record", "-o", bundle], stderr=subprocess.PIPE)
            await_that(lambda: any(name.startswith(".culprit") for name in leftovers(process.pid)))
        self.assertIn(b"ended", capture.communicate()[1])
        self.assertEqual(capture.returncode, 4)
        self.assertLessEqual({"t1-threads.txt", "hsperfdata", "manifest.json"}, set(members_of(bundle)))


class Safety(WithQuietJvm):
    def check_left_alone(self, process, reason):
        report = report_of("--pid", process.pid, "--duration", 0)
        self.assertIn(reason, problems_in(report))
        self.assertIn("proc", kinds_in(report))
        time.sleep(0.2)
        process.require_alive()
        self.assertNotIn("Full thread dump", process.output.read_text())

    def test_refuses_other_programs(self):
        with subprocess.Popen(["sleep", "60"]) as other:
            done = culprit("--pid", other.pid)
            self.assertIsNone(other.poll())
            other.kill()
        self.assertEqual(done.returncode, 4)
        self.assertIn("neither a JVM nor a Go program", done.stderr)
        self.assertEqual(culprit("--pid", other.pid).returncode, 4)

    def test_sends_no_signal_that_the_jvm_does_not_handle(self):
        with self.ledger("-Xrs") as process:
            self.assertIn("thread-dump", kinds_in(report_of("--pid", process.pid, "--duration", 0)))
            os.unlink(f"/tmp/.java_pid{process.pid}")
            self.check_left_alone(process, "-Xrs")

    def test_starts_no_recording_in_a_busy_jvm(self):
        bundle = new_folder() / "b.tar.gz"
        with jvm(build_of("ok-busy-worker"), "ok-busy-worker") as pid:
            subprocess.run(["taskset", "-p", "-c", str(min(os.sched_getaffinity(0))), str(pid)], capture_output=True, check=True)
            done = culprit("capture", pid, "--duration", 1, "-o", bundle)
        self.assertIn("`--record` accepts that", done.stderr)
        self.assertNotIn(b"JFR Recorder", members_of(bundle)["t3-threads.txt"])
        self.assertEqual(problems_in(report_of(bundle)), "")

    def test_does_not_run_a_jvm_out_of_metaspace(self):
        limit = "-XX:MaxMetaspaceSize=" + ("4m" if jdk().version >= 17 else "12m")
        with self.ledger(limit, "-XX:+PerfDisableSharedMem", "-XX:+ExitOnOutOfMemoryError") as process:
            done = culprit("capture", process.pid, "--record", "--duration", 1, "-o", new_folder() / "b.tar.gz")
            process.require_alive()
        self.assertIn("no recording: it", done.stderr)

    def test_respects_disabled_attaching_with_and_without_counters(self):
        for counters in ("-XX:+UsePerfData", "-XX:-UsePerfData"):
            with self.subTest(counters), self.ledger("-XX:+DisableAttachMechanism", counters) as process:
                self.check_left_alone(process, "DisableAttachMechanism")

    def test_leaves_a_stopped_process_stopped(self):
        with self.ledger() as process:
            os.kill(process.pid, signal.SIGSTOP)
            await_that(lambda: state_of(process.pid) == "T")
            self.check_left_alone(process, "is stopped")
            self.assertEqual(state_of(process.pid), "T")
            os.kill(process.pid, signal.SIGCONT)

    @needs_root
    def test_does_not_ask_a_jvm_for_a_thread_that_it_cannot_start(self):
        with self.ledger(prefix=NOBODY) as process:
            subprocess.run([*NOBODY, "prlimit", f"--pid={process.pid}", "--nproc=5"], check=True)
            self.check_left_alone(process, "limit of threads")

    def test_leaves_nothing_behind_when_it_is_killed(self):
        with self.ledger() as process:

            def recordings():
                command = [jdk().tool("jcmd"), str(process.pid), "JFR.check"]
                return subprocess.run(command, capture_output=True, text=True, check=True).stdout

            recordings()
            for ending in (signal.SIGKILL, signal.SIGINT):
                command = [CULPRIT, "--pid", str(process.pid), "--record", "--duration", "600"]
                with self.subTest(ending), subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as capture:
                    await_that(lambda: "running" in recordings())
                    capture.send_signal(ending)
                    self.assertEqual(capture.wait(), 4 if ending == signal.SIGINT else -ending)
                    await_that(lambda: "culprit" not in recordings() and not leftovers(process.pid))

    @needs_root
    def test_names_a_missing_permission(self):
        copy = new_folder() / "culprit"
        copy.write_bytes(Path(CULPRIT).read_bytes())
        copy.chmod(0o755)
        with self.ledger() as process:
            done = subprocess.run([*NOBODY, copy, "--pid", str(process.pid)], capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 4)
        self.assertIn("run as its user (0) or as root", done.stderr)


@unittest.skipIf(subprocess.run(["unshare", "-Urpfm", "true"], check=False).returncode, "needs user namespaces")
class Containers(WithQuietJvm):
    @contextmanager
    def contained(self, outer, set_up="true", inner=""):
        """Yields the pid of a JVM with a deadlock, which is process 1 of namespaces with a /tmp of their own."""
        script = f'mount -t tmpfs none /tmp && cp -r . /tmp/app && cd /tmp/app && {set_up} && exec {inner} "$@"'
        prefix = [*outer, "--pid", "--fork", "--mount-proc", "--kill-child", "sh", "-c", script, "sh"]
        with self.ledger(variant="", prefix=prefix) as process:
            yield int(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text())

    def check(self, pid):
        bundle = new_folder() / "b.tar.gz"
        report = report_of("--pid", pid, "--record", "--duration", 1, "--save", bundle)
        self.assertEqual(alarms_in(report)[:1], ["deadlock"])
        self.assertEqual(problems_in(report), "")
        self.assertLessEqual({"jfr", "perf-counters"}, kinds_in(report))
        self.assertEqual(len(report["sections"]["processes"]), 1)
        self.assertEqual(leftovers(pid), [])
        members = members_of(bundle)
        native_id = int(re.search(rb'"VM Thread".* nid=(\w+)', members["t1-threads.txt"])[1], 0)
        self.assertIn(f"/proc/1/task/{native_id}/stat:{native_id} (VM Thread)".encode(), members["t1-proc.txt"])

    def test_own_user_namespace(self):
        with self.contained([*(NOBODY if os.geteuid() == 0 else []), "unshare", "--map-root-user"]) as pid:
            self.check(pid)

    @needs_root
    def test_other_user(self):
        with self.contained(["unshare"], inner=" ".join(NOBODY)) as pid:
            self.check(pid)

    def test_follows_no_link_out_of_the_container(self):
        with self.ledger() as outside:
            report_of("--pid", outside.pid, "--duration", 0)
            link = f"ln -s /tmp/.java_pid{outside.pid} /tmp/.java_pid1"
            with self.contained(["unshare", "--map-root-user"], link) as pid:
                self.assertEqual(alarms_in(report_of("--pid", pid, "--duration", 0))[:1], ["deadlock"])
