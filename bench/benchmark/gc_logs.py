"""GC logs of a server that leaks slowly."""

from __future__ import annotations

import random
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone

START = datetime(2030, 1, 1, tzinfo=timezone.utc)
PHASES = ("Pre Evacuate Collection Set", "Merge Heap Roots", "Evacuate Collection Set", "Post Evacuate Collection Set")


def _collections(count: int, leaked_mb: int = 2000, seed: int = 1) -> Iterator[tuple[int, float, str, int, float]]:
    """The id, uptime, date, megabytes left and milliseconds of each. Every thousandth is a full one."""
    chance = random.Random(seed)
    uptime = 0.0
    for number in range(count):
        uptime += chance.uniform(0.2, 2)
        date = (START + timedelta(seconds=uptime)).isoformat(timespec="milliseconds").replace("+00:00", "+0000")
        yield number, uptime, date, 200 + leaked_mb * number // count + number % 1000, chance.lognormvariate(2, 0.5)


def unified_g1(count: int, leaked_mb: int = 2000, seed: int = 1) -> Iterator[str]:
    """As `-Xlog:gc*,safepoint` writes it."""
    yield "[0.005s][info][gc] Using G1\n[0.006s][info][gc,init] Heap Max Capacity: 4G\n"
    for number, uptime, date, used, ms in _collections(count, leaked_mb, seed):
        title = "Pause Young (Normal) (G1 Evacuation Pause)" if number % 1000 else "Pause Full (G1 Compaction Pause)"
        lines = [
            ("gc,start", title),
            ("gc,task", "Using 8 workers of 8 for evacuation"),
            *(("gc,phases", f"  {phase}: {ms / 4:.1f}ms") for phase in PHASES),
            ("gc,heap", "Eden regions: 300->0(300)"),
            ("gc,heap", f"Old regions: {used // 2}->{used // 2 + 1}"),
            ("gc,metaspace", "Metaspace: 90112K(91136K)->90112K(91136K) NonClass: 79000K(79500K)->79000K(79500K)"),
            ("gc", f"{title} {used + 600}M->{used}M(4096M) {ms:.3f}ms"),
            ("gc,cpu", f"User={ms / 200:.2f}s Sys=0.00s Real={ms / 1000:.2f}s"),
        ]
        stamps = f"[{date}][{uptime:.3f}s][info]"
        yield "".join(f"{stamps}[{tags:12}] GC({number}) {message}\n" for tags, message in lines)
        yield (
            f'{stamps}[safepoint   ] Safepoint "G1CollectForAllocation", Time since last: 900000000 ns, '
            f"Reaching safepoint: 41000 ns, At safepoint: {ms * 1e6:.0f} ns, Total: {ms * 1e6 + 41000:.0f} ns\n"
        )


def legacy_parallel(count: int) -> Iterator[str]:
    """As JDK 8 writes it with details, dates and stopped times."""
    for number, uptime, date, used, ms in _collections(count):
        title = "GC (Allocation Failure)" if number % 1000 else "Full GC (Ergonomics)"
        yield (
            f"{date}: {uptime:.3f}: [{title} [PSYoungGen: 614400K->9216K(716800K)] "
            f"{(used + 600) * 1024}K->{used * 1024}K(4194304K), {ms / 1000:.7f} secs] "
            f"[Times: user={ms / 200:.2f} sys=0.00, real={ms / 1000:.2f} secs]\n"
            f"{date}: {uptime:.3f}: Total time for which application threads were stopped: {ms / 990:.7f} seconds, "
            "Stopping threads took: 0.0000410 seconds\n"
        )
