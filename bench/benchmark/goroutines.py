"""Goroutine dumps of a server with many connections, a convoy and a leak."""

from __future__ import annotations

import random
from collections.abc import Iterator

Frames = list[tuple[str, str]]

SOCKET_READ: Frames = [
    ("internal/poll.runtime_pollWait", "runtime/netpoll.go:351"),
    ("internal/poll.(*pollDesc).wait", "internal/poll/fd_poll_runtime.go:84"),
    ("internal/poll.(*FD).Read", "internal/poll/fd_unix.go:165"),
    ("net.(*conn).Read", "net/net.go:196"),
]
LOCK: Frames = [
    ("sync.runtime_SemacquireMutex", "runtime/sema.go:95"),
    ("sync.(*Mutex).Lock", "sync/mutex.go:46"),
    ("example.com/shop/stock.(*Levels).Reserve", "shop/stock/levels.go:20"),
]
SERVER: Frames = [
    ("net/http.serverHandler.ServeHTTP", "net/http/server.go:3311"),
    ("net/http.(*conn).serve", "net/http/server.go:2073"),
]


def _shapes(chance: random.Random) -> list[tuple[str, Frames]]:
    def route() -> Frames:
        layers = sorted(chance.sample(range(30), chance.randint(4, 14)))
        return [(f"example.com/shop/web.(*Layer{n}).ServeHTTP", f"shop/web/layer{n}.go:{20 + n}") for n in layers]

    idle = ("IO wait", SOCKET_READ + SERVER[1:])
    leaked = ("chan send", [("example.com/shop/quotes.Best.func1", "shop/quotes/best.go:27")])
    watch: Frames = [("example.com/shop/web.events", "shop/web/events.go:40")]
    waits = [("sync.Mutex.Lock", LOCK), ("select", watch)]
    return [idle] * 20 + [leaked] * 10 + [(state, top + route() + SERVER) for state, top in waits for _ in range(30)]


def traceback(count: int) -> Iterator[str]:
    """As `goroutine?debug=2` writes it."""
    chance = random.Random(1)
    shapes = _shapes(chance)
    yield "goroutine 1 [running]:\nmain.main()\n\t/src/shop/main.go:30 +0x25\n"
    for number in range(1, count):
        state, frames = chance.choice(shapes)
        minutes = 60 * (count - number) // count if state == "chan send" else 0
        pointer = 0xC000000000 + 4096 * number
        yield f"\ngoroutine {3 * number} [{state}{f', {minutes} minutes' if minutes else ''}]:\n"
        yield "".join(
            f"{name}({pointer + 64 * depth:#x}{'?' * (depth % 3 > 0)}, {{0x78ad48, {pointer:#x}}})\n\t/src/{place} +0x4b\n"
            for depth, (name, place) in enumerate(frames)
        )
        yield "created by net/http.(*Server).Serve in goroutine 1\n\t/src/net/http/server.go:3464 +0x485\n"


def text_profile(count: int) -> Iterator[str]:
    """As `goroutine?debug=1` writes it."""
    shapes = _shapes(random.Random(1))
    yield f"goroutine profile: total {count // len(shapes) * len(shapes)}\n"
    for _, frames in shapes:
        yield f"{count // len(shapes)} @ 0x43a0f6 0x500001\n"
        yield "".join(f"#\t0x500000\t{name}+0x4a\t/src/{place}\n" for name, place in frames) + "\n"


def gctrace(count: int) -> Iterator[str]:
    for number in range(1, count + 1):
        live = 200 + 800 * number // count
        yield (
            f"gc {number} @{number * 0.7:.3f}s 2%: 0.083+7.8+0.003 ms clock, 0.66+2.0/15/11+0.024 ms cpu, "
            f"{2 * live}->{2 * live + 9}->{live} MB, {2 * live} MB goal, 1 MB stacks, 0 MB globals, 8 P\n"
        )
