"""Go processes. $CULPRIT_GO lists minor versions, such as `19,26` or `all`; by default it is the go on PATH.

$CULPRIT_WIDE adds what takes minutes: other build modes, waits of a minute, and every scenario that can run live.
"""

import functools
import os
import shutil
import signal
import socket
import threading
import time
import unittest
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import go_tracebacks
from harness import culprit, faults_in, members_of, new_folder, report_of, side_by_side
from runner import peers
from runner.go import record, toolchains
from runner.go.catalogue import CATALOGUE
from runner.go.endpoint import Endpoint
from runner.go.model import LEAK_PROFILE_FROM, Form, Scenario
from runner.process import started

STRIPPED = "-ldflags=-s -w"
SECRET_ARGUMENT = b"5ec2e7c0de"
wide = unittest.skipUnless(os.environ.get("CULPRIT_WIDE"), "set $CULPRIT_WIDE")


@functools.cache
def chosen_toolchains():
    chosen = os.environ.get("CULPRIT_GO")
    if not chosen:
        return [toolchains.default()]
    minors = range(19, 27) if chosen == "all" else [version.removeprefix("1.") for version in chosen.split(",")]
    return [toolchains.find(int(minor)) for minor in minors]


def newest():
    return chosen_toolchains()[-1]


@functools.cache
def built(toolchain, program, *flags):
    """The folder of the program."""
    folder = new_folder()
    toolchain.build(program, folder, STRIPPED, *flags)
    return folder


def stacks(*parts):
    return Scenario("", " ".join(("stacks", *parts)), Form.NONE)


@contextmanager
def running(scenario, programs=None):
    """Yields the process once the scenario's state is reached."""
    with ExitStack() as stack:
        programs = programs or built(newest(), scenario.program)
        process = record.start(replace(scenario, forms=Form.NONE), programs, new_folder(), stack)
        crowd = (scenario.clients, scenario.idle_clients, scenario.waiting_clients)
        if any(crowd):
            stack.enter_context(peers.clients(int(process.await_line(r"port (\d+)")[1]), *crowd))
        process.await_line("ready")
        yield process
        process.require_alive()


def port_of(process):
    return int(process.await_line(r"evidence (\d+)")[1])


def captured(process, *options, seconds=0):
    bundle = new_folder() / "bundle.tar.gz"
    done = culprit("capture", process.pid, "-o", bundle, "--duration", seconds, *options)
    assert done.returncode == 0, done.stderr
    return members_of(bundle)


def metrics_in(members):
    return dict(line.split() for line in members["t1/metrics.txt"].decode().splitlines())


def printed_by_go(process):
    text = Endpoint(port_of(process)).get("/debug/pprof/goroutine?debug=2").decode()
    return without_requests(go_tracebacks.parse(text))


def without_requests(goroutines):
    def is_request(goroutine):
        return goroutine.creator and goroutine.creator[0].startswith("net/http.")

    return {number: goroutine for number, goroutine in goroutines.items() if not is_request(goroutine)}


def relabelled(version):
    """The folder of a program that claims another version of Go, of as many characters."""
    program = (built(newest(), "stacks") / "stacks").read_bytes()
    at = program.index(b"go1.", program.index(b"\xff Go buildinf:\x08\x02"))
    folder = new_folder()
    (folder / "stacks").write_bytes(program[:at] + version + program[at + len(version) :])
    (folder / "stacks").chmod(0o755)
    return folder


class SameAsGo(unittest.TestCase):
    def compare(self, process):
        """Returns the bundle's members. Go's dumps before and after show that the process has come to rest."""
        for _ in range(20):
            expected, members = printed_by_go(process), captured(process)
            if expected == printed_by_go(process) and "runnable" not in {one.status for one in expected.values()}:
                break
        found = without_requests(go_tracebacks.parse(members["t1/goroutines.txt"].decode()))
        for number in sorted({*found, *expected}):
            self.assertEqual(found.get(number), expected.get(number))
        self.assertGreaterEqual(len(expected), 29)
        return members

    def compare_builds(self, *flags):
        for toolchain in chosen_toolchains():
            with self.subTest(toolchain.version), running(stacks("shapes"), built(toolchain, "stacks", *flags)) as it:
                self.compare(it)

    def test_stripped(self):
        for toolchain in chosen_toolchains():
            with self.subTest(toolchain.version), running(stacks("shapes"), built(toolchain, "stacks")) as process:
                members = self.compare(process)
                metrics = metrics_in(members)
                self.assertEqual((metrics["go_gomaxprocs"], metrics["go_threads_limit"]), ("2", "10000"))
                # The runtime counts a spare for calls from C, and the capture's requests can have started one more.
                tasks = os.listdir(f"/proc/{process.pid}/task")
                self.assertAlmostEqual(int(metrics["go_threads"]), len(tasks), delta=2)
                self.assertIn(f'go_info{{version="go1.{toolchain.version}', " ".join(metrics))
                self.assertNotIn(SECRET_ARGUMENT, b"".join(members.values()))
                self.assertIn(SECRET_ARGUMENT, Endpoint(port_of(process)).get("/debug/pprof/goroutine?debug=2"))

    def test_program_replaced_since_it_started(self):
        folder = new_folder()
        shutil.copy(built(newest(), "stacks") / "stacks", folder)
        with running(stacks("shapes"), folder) as process:
            (folder / "stacks").unlink()
            self.compare(process)
            shutil.copy("/bin/true", folder / "stacks")
            self.compare(process)

    def test_without_c_and_so_linked_by_go_itself(self):
        self.compare_builds("-tags=netgo,pure")

    @wide
    def test_position_independent(self):
        self.compare_builds("-buildmode=pie")
        self.compare_builds("-buildmode=pie", "-tags=netgo,pure")

    @wide
    def test_not_stripped(self):
        self.compare_builds("-ldflags=")

    @wide
    def test_plugin(self):
        for toolchain in chosen_toolchains():
            folder = built(toolchain, "stacks", "-tags=netgo,extended")
            (folder / "plugin" / "stacks").mkdir(parents=True)
            toolchain.build("stacks/extension", folder / "plugin", "-buildmode=plugin")
            with self.subTest(toolchain.version), running(stacks("shapes"), folder) as process:
                self.assertIn(b"extension.Visit(", self.compare(process)["t1/goroutines.txt"])

    @wide
    def test_minutes_waited(self):
        with ExitStack() as stack:
            programs = [built(toolchain, "stacks") for toolchain in chosen_toolchains()]
            processes = [stack.enter_context(running(stacks("shapes"), folder)) for folder in programs]
            for process in processes * 2:
                Endpoint(port_of(process)).collect_garbage()
            time.sleep(record.AGEING_SECONDS)
            for process in processes:
                self.assertIn(b", 1 minutes, locked to thread]", self.compare(process)["t1/goroutines.txt"])


class WithoutStopping(unittest.TestCase):
    def test_goroutines_that_keep_moving_get_no_wrong_stack(self):
        seen = []
        with running(stacks("restless")) as process:
            for _ in range(60 if os.environ.get("CULPRIT_WIDE") else 8):
                for name, text in captured(process, seconds=0.01).items():
                    if name.endswith("goroutines.txt"):
                        seen += go_tracebacks.parse(text.decode()).values()
        self.assertEqual([call for one in seen for call in go_tracebacks.impossible_calls(one, "restless.go")], [])
        functions = {frame.function for one in seen for frame in one.frames}
        self.assertLessEqual({"main.await", "main.enterKernel", "main.grow"}, functions)

    def test_a_crowd_is_listed_whole_and_not_stopped_for_pprof(self):
        with running(stacks("crowd:100000")) as process:
            members = captured(process, "--pprof", f":{port_of(process)}")
        self.assertEqual(members["t1/goroutines.txt"].count(b"\ncreated by main.crowd"), 100_000)
        self.assertNotIn(b"debug=2", members["manifest.json"])

    def test_a_stopped_process_is_read_and_stays_stopped(self):
        with running(stacks("shapes")) as process:
            process.child.send_signal(signal.SIGSTOP)
            self.assertIn(b"created by main.locks", captured(process)["t1/goroutines.txt"])
            self.assertIn("T (stopped)", Path(f"/proc/{process.pid}/status").read_text())
            process.child.send_signal(signal.SIGCONT)


class Sources(unittest.TestCase):
    def test_an_unknown_version_is_refused(self):
        with running(stacks("shapes"), relabelled(b"go1.99")) as process:
            done = culprit("--pid", process.pid)
        self.assertEqual((done.returncode, done.stdout), (4, ""))
        self.assertRegex(done.stderr, r"go1\.99.*--pprof")

    def test_pprof_stands_in_for_memory(self):
        with running(stacks("shapes"), relabelled(b"go1.99")) as process:
            members = captured(process, "--pprof", f"http://ann:sesame@localhost:{port_of(process)}", seconds=0.1)
        self.assertIn(b"writeGoroutineStacks", members["t3/goroutines.txt"])
        self.assertLessEqual({"t1/heap.pb.gz", "t3/threadcreate.pb.gz"}, set(members))
        self.assertEqual("t3/goroutineleak.pb.gz" in members, newest().version == LEAK_PROFILE_FROM)
        self.assertIn(b"go1.99", members["manifest.json"])
        self.assertNotIn(b"sesame", b"".join(members.values()))

    def test_pprof_alone_gives_a_crowd_as_a_profile(self):
        with running(stacks("crowd:20000"), relabelled(b"go1.99")) as process:
            report = report_of("--pid", process.pid, "--duration", 0, "--pprof", f":{port_of(process)}")
        (dump,) = (entry for entry in report["evidence"] if entry["kind"] == "thread-dump")
        self.assertTrue(dump["path"].endswith("goroutine.pb.gz"))
        self.assertGreater(dump["summary"]["dumps"][0]["threads"], 20_000)

    def test_memory_stands_in_for_pprof(self):
        with running(stacks("shapes")) as process, socket.socket() as closed:
            closed.bind((peers.LOOPBACK, 0))
            urls = {f":{closed.getsockname()[1]}": b"refused", f":{port_of(process)}/elsewhere": b"answered 404"}
            for url, failure in urls.items():
                members = captured(process, "--pprof", url)
                self.assertIn(b"created by main.locks", members["t1/goroutines.txt"])
                self.assertIn(failure, members["manifest.json"])

    def test_a_list_that_pprof_has_cut_gives_way_to_the_profile(self):
        with running(stacks("shapes"), relabelled(b"go1.99")) as process:
            real = Endpoint(port_of(process))

            class Cutter(BaseHTTPRequestHandler):
                def do_GET(self):
                    body = real.get(self.path)
                    self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
                    self.wfile.write(body.ljust(64 << 20) if self.path.endswith("debug=2") else body)

            with HTTPServer((peers.LOOPBACK, 0), Cutter) as server:
                threading.Thread(target=server.serve_forever, daemon=True).start()
                members = captured(process, "--pprof", f":{server.server_port}")
                server.shutdown()
        self.assertIn("t1/goroutine.pb.gz", members)
        self.assertNotIn("t1/goroutines.txt", members)
        self.assertIn(b"64 MiB", members["manifest.json"])

    @unittest.skipUnless(os.geteuid() == 0, "only root can become another user")
    def test_another_user_needs_pprof(self):
        as_nobody = ("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups")
        with running(stacks("shapes")) as process:
            refused = culprit("--pid", process.pid, "--duration", 0, prefix=as_nobody)
            served = culprit("--pid", process.pid, "--duration", 0, "--pprof", f":{port_of(process)}", prefix=as_nobody)
        self.assertEqual((refused.returncode, served.returncode), (4, 0), served.stderr)
        self.assertIn("run as its user", refused.stderr)

    def test_a_process_that_ends_leaves_its_first_sample(self):
        bundle = new_folder() / "bundle.tar.gz"
        with started([str(built(newest(), "stacks") / "stacks"), "shapes"], new_folder() / "output") as process:
            process.await_line("ready")
            threading.Timer(2, process.child.kill).start()
            done = culprit("capture", process.pid, "-o", bundle, "--duration", 60)
        self.assertEqual(done.returncode, 4)
        self.assertIn("ended", done.stderr)
        self.assertIn("t1/goroutines.txt", members_of(bundle))


class Verdicts(unittest.TestCase):
    def judge(self, scenarios, seconds):
        def faults(scenario):
            with running(scenario) as process:
                return faults_in(report_of("--pid", process.pid, "--duration", seconds), scenario.verdict)

        for scenario in scenarios:
            built(newest(), scenario.program)
        found = side_by_side(faults, scenarios)
        self.assertEqual({scenario.name: faults for scenario, faults in found.items() if faults}, {})

    def test_faults_are_named_and_their_look_alikes_are_not(self):
        named = {scenario.name: scenario for scenario in CATALOGUE}
        # With `-bare` it has no pprof port.
        growth = replace(named["go-threads-flock"], command="shop -bare pickers journal")
        others = """go-threads-c-call go-idle-threads go-leak-send go-deadlock-order go-deadlock-read-lock
                    ok-go-few-blocking-calls ok-go-worker-pool ok-go-churn ok-go-ordered-locks ok-go-slow-http"""
        self.judge([growth, *(named[name] for name in others.split())], 6)

    def test_the_limit_is_the_one_that_the_program_set(self):
        with running(Scenario("", "shop spool:20000", Form.NONE)) as process:
            self.assertIn("limit of 20,000 threads", culprit("--pid", process.pid, "--duration", 0).stdout)

    @wide
    def test_every_scenario_that_stacks_can_show(self):
        def is_shown(scenario):
            return not (scenario.dies or scenario.aged or scenario.remedy or scenario.forms & (Form.HEAP | Form.LEAKS))

        scenarios = list(filter(is_shown, CATALOGUE))
        for first in range(0, len(scenarios), 8):
            with self.subTest(first):
                self.judge(scenarios[first : first + 8], 9)
