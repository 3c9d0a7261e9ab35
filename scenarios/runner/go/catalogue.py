"""Every Go scenario: the program to run, the evidence to leave and the verdict to expect. No verdict means healthy."""

from __future__ import annotations

from dataclasses import replace

from ..model import NEVER, Cpu, Verdict
from .model import Bound, Figure, Form, Scenario

DUMPS = Form.DEBUG2 | Form.CLOCK
COUNTS = Form.DEBUG1 | Form.CLOCK
SCRIPTED = DUMPS | Form.DEBUG1 | Form.PROFILE | Form.THREADCREATE | Form.PROMETHEUS | Form.METRICS | Form.PROC

HIGH_PEAK = Bound(Figure.PEAK_THREADS, least=200)
LOW_PEAK = Bound(Figure.PEAK_THREADS, most=50)
MANY_THREADS = Bound(Figure.THREADS, least=200)
FEW_THREADS = Bound(Figure.THREADS, most=50)
MANY_GOROUTINES = Bound(Figure.GOROUTINES, least=300)
FEW_GOROUTINES = Bound(Figure.GOROUTINES, most=100)
STALLED = Bound(Figure.STEPS, most=0)
CRAWLING = Bound(Figure.STEPS, 1, 100)
MOVING = Bound(Figure.STEPS, least=16)


def healthy(name: str, sick: Scenario, command: str, *bounds: Bound) -> Scenario:
    """The sick scenario's peers and evidence, with a program that lacks the fault."""
    return replace(sick, name=name, command=command, verdict=None, bounds=bounds, moments=3)


def cured(name: str, sick: Scenario, command: str, *bounds: Bound) -> Scenario:
    """As `healthy`, but only to prove a remedy."""
    return replace(healthy(name, sick, command, *bounds), remedy=True)


def aged(name: str, scenario: Scenario) -> Scenario:
    """One dump and nothing else, taken when its waits are a minute old."""
    return replace(scenario, name=name, forms=Form.DEBUG2, bounds=(), moments=1, aged=True, remedy=False)


def explosion(call: str) -> Verdict:
    return Verdict("thread-explosion", call, innocent="console pickOrders", beside="stuck-io go-crash")


def exhaustion(name: str, limit: int) -> Scenario:
    return Scenario(name, f"shop spool:{limit}", Form.NONE, explosion("Collect"), dies=f"exceeds {limit}-thread limit")


RAW_READ = Scenario(
    "go-threads-raw-read", "shop scales", COUNTS | Form.PROMETHEUS, explosion("Weigh"), (HIGH_PEAK,), backend=2
)
C_CALL = Scenario(
    "go-threads-c-call", "labels labels", DUMPS | Form.SCHEDTRACE | Form.SIGQUIT, explosion("DrawLabel"), (HIGH_PEAK,)
)
CONNECTIONS = Scenario(
    "ok-go-connections", "shop storefront", SCRIPTED, None, (LOW_PEAK, MOVING), clients=10, idle_clients=2000
)
THREAD_EXPLOSION = (
    Scenario("go-threads-flock", "shop pickers journal", SCRIPTED | Form.SIGQUIT, explosion("Append"), (HIGH_PEAK,)),
    Scenario("go-threads-fifo", "shop spool", Form.DEBUG2, explosion("Collect"), (HIGH_PEAK,), moments=1),
    Scenario("go-threads-profiles", "shop spool", Form.PROFILE | Form.THREADCREATE, explosion("Collect"), moments=1),
    RAW_READ,
    C_CALL,
    exhaustion("go-threads-exhausted", 200),
    # With schedtrace on, the dying runtime waits for the scheduler's lock, which it holds, and prints no goroutines.
    Scenario(
        "go-threads-exhausted-traced",
        "shop spool:400",
        Form.SCHEDTRACE,
        explosion(""),
        dies="thread exhaustion",
        hangs=True,
    ),
    replace(exhaustion("go-threads-limit-raised", 800), remedy=True),
    CONNECTIONS,
    replace(healthy("ok-go-few-blocking-calls", RAW_READ, "shop scales:few", LOW_PEAK, MOVING), forms=SCRIPTED),
    healthy("ok-go-c-calls-bounded", C_CALL, "labels labels:bounded", LOW_PEAK, MOVING),
    cured("ok-go-reads-bounded", RAW_READ, "shop scales:bounded", LOW_PEAK, MOVING),
    cured("ok-go-reads-polled", RAW_READ, "shop scales:polled", LOW_PEAK, MOVING),
)

LEFTOVERS = Verdict("idle-os-threads", "")
BURST = Scenario("go-idle-threads", "shop archive", SCRIPTED, LEFTOVERS, (HIGH_PEAK, MANY_THREADS))
IDLE_OS_THREADS = (
    BURST,
    Scenario("go-idle-threads-traced", "shop archive", Form.SCHEDTRACE | Form.SIGQUIT, LEFTOVERS),
    Scenario("go-idle-threads-once", "shop archive", Form.DEBUG1 | Form.THREADCREATE, LEFTOVERS, moments=1),
    healthy("ok-go-burst-bounded", BURST, "shop archive:bounded", LOW_PEAK),
    cured("ok-go-threads-retired", BURST, "shop archive:retire", HIGH_PEAK, FEW_THREADS),
    # A burst is likely to take the thread that started the child, and three are all but certain to.
    cured("ok-go-retiring-kills-child", BURST, "shop converter" + " archive:retire" * 3, Bound(Figure.CHILDREN, 0, 0)),
    cured("ok-go-child-keeps-thread", BURST, "shop converter:kept" + " archive:retire" * 3, Bound(Figure.CHILDREN, 1)),
    replace(
        BURST,
        name="go-idle-threads-spare-child",
        command="shop converter archive",
        bounds=(MANY_THREADS, Bound(Figure.CHILDREN, 1)),
        remedy=True,
    ),
)


def leak(name: str, parts: str, forms: Form, names: str) -> Scenario:
    verdict = Verdict("goroutine-leak", names, innocent="pickOrders followPrice")
    return Scenario(name, f"shop {parts}", forms, verdict, (MANY_GOROUTINES,))


SEND = leak("go-leak-send", "quotes", SCRIPTED | Form.SIGQUIT, "askPrice")
RANGE = leak("go-leak-range", "exports", Form.DEBUG1, "writeRows")
BODIES = replace(leak("go-leak-bodies", "webhooks", DUMPS | Form.PROMETHEUS, "persistConn"), backend=0)
CONTEXT = leak("go-leak-context", "carts", Form.PROFILE, "renewHold")
TICKER = leak("go-leak-ticker", "gauges", DUMPS | Form.METRICS, "reportProgress")
POOL = Scenario("ok-go-worker-pool", "shop pickers", DUMPS | Form.PROFILE | Form.SIGQUIT)
WATCHERS = Scenario("ok-go-watchers", "shop watchers", COUNTS | Form.PROMETHEUS)
GOROUTINE_LEAK = (
    SEND,
    RANGE,
    BODIES,
    CONTEXT,
    TICKER,
    leak("go-leak-beside-pools", "pickers watchers quotes", DUMPS, "askPrice"),
    replace(leak("go-leak-profile", "pickers quotes", Form.LEAKS | Form.DEBUG2, "askPrice"), moments=1),
    POOL,
    WATCHERS,
    Scenario("ok-go-pools-once", "shop pickers watchers", Form.DEBUG2, moments=1),
    Scenario("ok-go-leak-profile-empty", "shop pickers watchers", Form.LEAKS | Form.PROFILE, moments=1),
    Scenario("ok-go-churn", "shop churn", DUMPS | Form.METRICS, None, (MOVING,)),
    healthy("ok-go-bodies-closed", BODIES, "shop webhooks:fixed", FEW_GOROUTINES, MOVING),
    cured("ok-go-send-buffered", SEND, "shop quotes:fixed", FEW_GOROUTINES, MOVING),
    cured("ok-go-range-closed", RANGE, "shop exports:fixed", FEW_GOROUTINES, MOVING),
    cured("ok-go-context-cancelled", CONTEXT, "shop carts:fixed", FEW_GOROUTINES, MOVING),
    cured("ok-go-ticker-done", TICKER, "shop gauges:fixed", FEW_GOROUTINES, MOVING),
)

LOCKED = Scenario(
    "go-locked-threads", "shop printers", DUMPS | Form.PROC, Verdict("thread-leak", "driveDevice"), (MANY_THREADS,)
)
THREAD_LEAK = (
    LOCKED,
    healthy("ok-go-locked-pool", LOCKED, "shop printers:shared", FEW_THREADS, MOVING),
    cured("ok-go-locked-threads-end", LOCKED, "shop printers:fixed", FEW_THREADS, MOVING),
)


def deadlock(name: str, parts: str, forms: Form, names: str, innocent: str = "") -> Scenario:
    return Scenario(name, f"shop {parts}", forms, Verdict("deadlock", names, innocent), (STALLED,))


ORDER = replace(deadlock("go-deadlock-order", "ledger", DUMPS | Form.SIGQUIT, "Charge Refund", "Statement"), clients=30)
READ_LOCK = deadlock("go-deadlock-read-lock", "catalog", DUMPS | Form.CONTENTION, "Search Reload", "Browse")
CHANNEL = deadlock("go-deadlock-channel", "outbox", DUMPS, "Publish", "Backlog")
WAIT_GROUP = replace(
    deadlock("go-deadlock-missing-done", "imports:skips", DUMPS, "ImportFeeds"),
    verdict=Verdict("deadlock lock-convoy", "ImportFeeds", innocent="Progress"),
)
DEADLOCK = (
    ORDER,
    READ_LOCK,
    CHANNEL,
    WAIT_GROUP,
    deadlock("go-deadlock-wait-group", "imports:unbuffered", DUMPS, "ImportFeeds parseFeed"),
    Scenario(
        "go-deadlock-asleep",
        "shop -bare imports:alone",
        Form.NONE,
        Verdict("deadlock", "ImportFeeds"),
        dies="all goroutines are asleep",
    ),
    Scenario(
        "go-deadlock-test",
        "shop.test -test.v -test.timeout=2s",
        Form.NONE,
        Verdict("deadlock", "Publish", beside="go-crash"),
        dies="test timed out",
    ),
    healthy("ok-go-ordered-locks", ORDER, "shop ledger:fixed", MOVING),
    healthy("ok-go-wait-group-ends", WAIT_GROUP, "shop imports", MOVING),
    healthy("ok-go-one-read-lock", READ_LOCK, "shop catalog:fixed", MOVING),
    healthy("ok-go-send-outside-lock", CHANNEL, "shop outbox:fixed", MOVING),
)

CONVOY = Scenario(
    "go-convoy-io", "shop rates", DUMPS | Form.CONTENTION, Verdict("lock-convoy", "Convert"), (CRAWLING,), backend=0.2
)
LOCK_CONVOY = (
    CONVOY,
    Scenario("go-convoy-sleep", "shop rates:sleeps", COUNTS, Verdict("lock-convoy", "Convert"), (CRAWLING,)),
    Scenario("ok-go-brisk-lock", "shop tally", DUMPS | Form.CONTENTION, None, (MOVING,), cpu=Cpu.BUSY),
    cured("ok-go-call-outside-lock", CONVOY, "shop rates:fixed", Bound(Figure.STEPS, least=200)),
)

HTTP = Scenario("go-stuck-http", "shop stock", DUMPS, Verdict("stuck-io", "FetchLevel"), (STALLED,), backend=NEVER)
TCP = Scenario(
    "go-stuck-tcp", "shop tills", DUMPS | Form.SIGQUIT, Verdict("stuck-io", "RequestPayment"), (STALLED,), backend=NEVER
)
LONG_POLL = Scenario("ok-go-long-poll", "shop stock:watch", DUMPS, backend=NEVER)
LONG_POLLS_SERVED = Scenario("ok-go-long-polls-served", "shop storefront:polls", DUMPS, waiting_clients=1000)
STUCK_IO = (
    HTTP,
    TCP,
    replace(
        HTTP,
        name="go-stuck-calls-pile-up",
        command="shop stock:arrivals",
        verdict=Verdict("stuck-io", "FetchLevel", beside="goroutine-leak"),
    ),
    replace(healthy("ok-go-slow-http", HTTP, "shop stock", MOVING), backend=1),
    replace(healthy("ok-go-slow-tcp", TCP, "shop tills", MOVING), backend=1),
    LONG_POLL,
    LONG_POLLS_SERVED,
    cured("ok-go-http-timeout", HTTP, "shop stock:timeout", MOVING),
    cured("ok-go-tcp-deadline", TCP, "shop tills:deadline", MOVING),
)

ROWS = Scenario("go-pool-rows", "shop orders:rows", DUMPS, Verdict("resource-pool-exhausted", "HasUnpaid"), (STALLED,))
RESOURCE_POOL_EXHAUSTED = (
    ROWS,
    Scenario(
        "go-pool-transactions",
        "shop orders:transactions",
        Form.PROFILE | Form.SIGQUIT,
        Verdict("resource-pool-exhausted", "MarkPaid"),
        (STALLED,),
    ),
    healthy("ok-go-pool-full", ROWS, "shop orders:fixed", MOVING),
)

HOARD = Scenario(
    "go-heap-leak",
    "shop postcodes receipts",
    Form.HEAP | Form.GCTRACE,
    Verdict("memory-leak", "Remember", innocent="postcodes layOut"),
    (Bound(Figure.HEAP_GROWTH, least=20),),
)
MEMORY_LEAK = (
    HOARD,
    replace(HOARD, name="go-heap-leak-untraced", command="shop receipts", forms=Form.HEAP | Form.PROMETHEUS),
    healthy("ok-go-cache-full", HOARD, "shop postcodes receipts:bounded", Bound(Figure.HEAP_GROWTH, most=10), MOVING),
)

AGED = (
    aged("go-aged-leak", SEND),
    aged("go-aged-deadlock", ORDER),
    aged("go-aged-stuck-http", HTTP),
    aged("go-aged-pool", ROWS),
    aged("ok-go-aged-connections", CONNECTIONS),
    aged("ok-go-aged-watchers", WATCHERS),
    aged("ok-go-aged-long-poll", LONG_POLL),
    aged("ok-go-aged-long-polls-served", LONG_POLLS_SERVED),
)

# The longest start first.
CATALOGUE = (
    *AGED,
    *THREAD_EXPLOSION,
    *IDLE_OS_THREADS,
    *GOROUTINE_LEAK,
    *THREAD_LEAK,
    *DEADLOCK,
    *LOCK_CONVOY,
    *STUCK_IO,
    *RESOURCE_POOL_EXHAUSTED,
    *MEMORY_LEAK,
)
