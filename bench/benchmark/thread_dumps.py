"""Thread dumps of chosen shapes, in the layouts that JDK 21 writes."""

from __future__ import annotations

import json
import random
from collections.abc import Iterator
from dataclasses import dataclass, field

PARK = "jdk.internal.misc.Unsafe.park(java.base@21.0.2/Native Method)"


def _jdk(*functions: str) -> list[str]:
    return [f"java.{name}(java.base@21.0.2/{name.split('.')[-2].split('$')[0]}.java:{len(name)})" for name in functions]


WORKER = _jdk(
    "util.concurrent.ThreadPoolExecutor.runWorker", "util.concurrent.ThreadPoolExecutor$Worker.run", "lang.Thread.run"
)
IDLE = [
    PARK,
    *_jdk(
        "util.concurrent.locks.LockSupport.park",
        "util.concurrent.locks.AbstractQueuedSynchronizer$ConditionObject.await",
        "util.concurrent.LinkedBlockingQueue.take",
        "util.concurrent.ThreadPoolExecutor.getTask",
    ),
    *WORKER,
]
SLEEP = ["java.lang.Thread.sleep0(java.base@21.0.2/Native Method)", *_jdk("lang.Thread.sleep")]


@dataclass
class Thread:
    name: str
    state: str
    frames: list[str]
    locks: list[str] = field(default_factory=list)  # printed below the top frame
    born: float = 1.0


def _application(chance: random.Random, depth: int, classes: int) -> list[str]:
    picks = (chance.randrange(classes) for _ in range(depth))
    return [f"com.example.shop.orders.Step{n}.apply{n % 7}(Step{n}.java:{20 + n % 400})" for n in picks]


def server(count: int) -> list[Thread]:
    """Busy and idle workers on sixty paths through the code, a convoy, and leaked executors."""
    chance = random.Random(1)
    paths = [_application(chance, chance.randint(8, 40), 500) + WORKER for _ in range(60)]
    threads = [Thread("refresher", "TIMED_WAITING", SLEEP + paths[0], ["locked <0x10> (a com.example.Rates)"])]
    for n in range(1, count):
        queue = f"parking to wait for  <0x{n if n % 10 == 0 else 1:016x}> (a java.util.concurrent.locks.Condition)"
        if n % 10 == 0:
            threads.append(Thread(f"pool-{n}-thread-1", "WAITING", IDLE, [queue], born=3000 * n / count))
        elif n % 10 < 4:
            threads.append(Thread(f"http-exec-{n}", "WAITING", IDLE, [queue]))
        elif n % 10 == 4:
            threads.append(Thread(f"http-exec-{n}", "BLOCKED", paths[0], ["waiting to lock <0x10> (a com.example.Rates)"]))
        else:
            threads.append(Thread(f"http-exec-{n}", "TIMED_WAITING", SLEEP + chance.choice(paths)))
    return threads


def distinct_stacks(count: int) -> list[Thread]:
    chance = random.Random(2)
    return [Thread(f"job-{n}", "TIMED_WAITING", SLEEP + _application(chance, 20, 20_000) + WORKER) for n in range(count)]


def lock_chain(count: int) -> list[Thread]:
    """Each thread holds the lock that the one before it wants."""
    frames = _application(random.Random(3), 18, 500) + WORKER
    return [
        Thread(
            f"link-{n}",
            "BLOCKED",
            frames,
            [f"waiting to lock <0x{n + 2:x}> (a com.example.Node)", f"locked <0x{n + 1:x}> (a com.example.Node)"],
        )
        for n in range(count)
    ]


def healthy_server(count: int, busy: int, chance: random.Random) -> list[Thread]:
    paths = [_application(random.Random(n), 8 + n % 32, 500) + WORKER for n in chance.choices(range(60), k=busy)]
    queue = "parking to wait for  <0x20> (a java.util.concurrent.locks.Condition)"
    threads = [Thread(f"http-exec-{n}", "RUNNABLE", path) for n, path in enumerate(paths)]
    return threads + [Thread(f"http-exec-{n}", "WAITING", IDLE, [queue]) for n in range(busy, count)]


def as_jstack(
    threads: list[Thread], uptime: float = 3000, time: str = "2030-01-01 10:00:00", run: int = 0
) -> Iterator[str]:
    yield f"{time}\nFull thread dump OpenJDK 64-Bit Server VM (21.0.2+13 mixed mode):\n\n"
    for n, thread in enumerate([Thread("Reference Handler", "RUNNABLE", [], born=0), *threads], start=1):
        lines = [f"\tat {frame}\n" for frame in thread.frames]
        lines[1:1] = [f"\t- {lock}\n" for lock in thread.locks]
        yield (
            f'"{thread.name}" #{n} [{n + 99}] prio=5 os_prio=0 cpu=1.25ms elapsed={uptime - thread.born:.2f}s '
            f"tid=0x{0x7F0000000000 + (run << 24) + n * 4096:016x} nid={n + 99} waiting on condition  [0x00007f22a4580000]\n"
            f"   java.lang.Thread.State: {thread.state}\n{''.join(lines)}\n   Locked ownable synchronizers:\n\t- None\n\n"
        )
    yield '"VM Thread" os_prio=0 tid=0x00007f0000000001 nid=99 runnable\n\nJNI global refs: 4, weak refs: 0\n\n'


def as_dump_file_json(threads: list[Thread]) -> Iterator[str]:
    entries = [{"tid": str(n), "name": thread.name, "stack": thread.frames} for n, thread in enumerate(threads, start=1)]
    containers = [{"container": "<root>", "threads": entries}]
    yield json.dumps({"threadDump": {"processId": "9", "threadContainers": containers}}, indent=2)


def in_docker_log(pieces: Iterator[str]) -> Iterator[str]:
    for piece in pieces:
        for line in piece.splitlines(keepends=True):
            record = {"log": line, "stream": "stdout", "time": "2030-01-01T10:00:00.000000000Z"}
            yield json.dumps(record, separators=(",", ":")) + "\n"


def application_log(lines: int) -> Iterator[str]:
    for n in range(lines):
        yield f'2030-01-01 09:{n % 60:02}:00.{n % 1000:03} INFO  [http-exec-{n % 200}] c.e.Orders - served "GET /orders/{n}"\n'
