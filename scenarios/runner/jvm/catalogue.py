"""Every Java scenario: the program to run and the verdict to expect. No verdict means healthy."""

from __future__ import annotations

from dataclasses import replace

from ..model import NEVER, Cpu, Verdict
from .attach import LOADERS
from .model import OWN_SETTINGS, Evidence, Flight, Needs, Probe, Scenario

HIKARI = Needs(("HikariCP", "h2", "slf4j-api", "slf4j-nop"), min_jdk=11, why="the H2 jar is compiled for Java 11")
# One program serves every Tomcat scenario, and one of its pages uses the database.
TOMCAT = Needs(
    ("tomcat10-embed-core", "jakarta-annotation-api", *HIKARI.jars), min_jdk=11, why="Tomcat 10 is compiled for Java 11"
)
JETTY = Needs(("jetty9-server", "jetty9-http", "jetty9-io", "jetty9-util", "servlet-api"))
NETTY = Needs(
    (
        "netty-buffer",
        "netty-codec",
        "netty-codec-http",
        "netty-common",
        "netty-resolver",
        "netty-transport",
        "jctools-core",
    ),
    min_jdk=9,
    why="Debian's Netty calls ByteBuffer methods that came with JDK 9",
)
VIRTUAL = Needs(min_jdk=21, why="virtual threads need JDK 21", virtual_threads=True)
VIRTUAL_LOCKS = Needs(min_jdk=25, why="dumps show a virtual thread's locks from JDK 25", virtual_threads=True)
RULE_ENGINE = Needs(native=("rule_engine",))
CLEANER = Needs(min_jdk=9, why="Cleaner came with JDK 9")
LONG_LOOPS_POLL = Needs(max_jdk=15, why="later JDKs compile a long loop without polls too")
STRIP_MINING = Needs(min_jdk=10, why="loop strip mining came with JDK 10")

# Fixed sizes, so that the host's core count does not change what happens.
FOUR_CARRIERS = "-Djdk.virtualThreadScheduler.parallelism=4"
THREE_STREAM_WORKERS = "-Djava.util.concurrent.ForkJoinPool.common.parallelism=3"
TRACE_PINNING = "-Djdk.tracePinnedThreads=full"


# Each collector's flags, and the JDKs that have it.
Collector = tuple[str, Needs]
SERIAL = ("-XX:+UseSerialGC", Needs())
PARALLEL = ("-XX:+UseParallelGC", Needs())
G1 = ("-XX:+UseG1GC", Needs())
CMS = ("-XX:+UseConcMarkSweepGC", Needs(max_jdk=13, why="JDK 14 removed CMS"))
ZGC = ("-XX:+UnlockExperimentalVMOptions -XX:+UseZGC", Needs(min_jdk=11, why="ZGC came with JDK 11"))
SHENANDOAH = ("-XX:+UseShenandoahGC", Needs(min_jdk=12, why="many builds before JDK 12 lack Shenandoah"))


def logged(
    name: str, command: str, collector: Collector, flags: str, verdict: Verdict | None = None, *needs: Needs
) -> Scenario:
    """A scenario with a GC log. One collector thread of each kind makes pauses alike on every host."""
    choice, availability = collector
    options = f"{choice} -XX:ParallelGCThreads=1 -XX:ConcGCThreads=1 {flags}".split()
    cpu = Cpu.BUSY if verdict else Cpu.LIGHT
    return Scenario(name, command, verdict, (availability, *needs), tuple(options), cpu, evidence=Evidence.MEMORY)


def cured(name: str, sick: Scenario, flags: str, *needs: Needs) -> Scenario:
    """The sick scenario with flags that make it healthy. Of two values for one flag, the JVM takes the last."""
    options = (*sick.flags, *flags.split())
    return replace(sick, name=name, verdict=None, needs=(*sick.needs, *needs), flags=options, remedy=True)


def quotes(name: str, variant: str, verdict: Verdict | None = None, *, trace: bool = False) -> Scenario:
    """25 requests a second that take 0.5 s each: three times what four pinned carriers can serve."""
    needs = (VIRTUAL, RULE_ENGINE) if variant == "native" else (VIRTUAL,)
    flags = (FOUR_CARRIERS, TRACE_PINNING) if trace else (FOUR_CARRIERS,)
    return Scenario(name, f"quotes.QuoteService {variant}", verdict, needs, flags, backend=0.5)


THREAD_LEAK = (
    Scenario("leak-replaced-queue", "shop.FeedImport", Verdict("thread-leak", "work-queue")),
    Scenario("leak-young-and-slow", "shop.ReportExport", Verdict("thread-leak", "pool-", innocent="order-worker")),
    Scenario("leak-timers", "shop.CartSession", Verdict("thread-leak", "Timer")),
    Scenario("ok-queues-closed", "shop.FeedImport fixed"),
    Scenario("ok-executors-shut-down", "shop.ReportExport fixed"),
    Scenario("ok-timers-cancelled", "shop.CartSession fixed"),
    Scenario("ok-pool-filling", "shop.Thumbnails lazy"),
    Scenario("ok-pool-after-burst", "shop.Thumbnails burst"),
)

DEADLOCK = (
    Scenario(
        "deadlock-monitors",
        "shop.Ledger",
        Verdict("deadlock", "Ledger.charge Ledger.refund", innocent="statement- printStatement"),
    ),
    Scenario("deadlock-reentrant-locks", "shop.Warehouse", Verdict("deadlock", "Warehouse.ship Warehouse.restock")),
    Scenario("deadlock-read-lock", "shop.Catalog", Verdict("deadlock", "Catalog.search Catalog.reload")),
    Scenario("deadlock-join", "shop.Outbox join", Verdict("deadlock", "Outbox.close Outbox.flush")),
    Scenario("deadlock-future", "shop.Outbox future", Verdict("deadlock", "Outbox.commit Outbox.flush")),
    Scenario("deadlock-shutdown-hook", "shop.Outbox hook", Verdict("deadlock", "Outbox.abort Outbox.flush")),
    Scenario(
        "deadlock-virtual-threads",
        "quotes.VirtualLedger",
        Verdict("deadlock", "Ledger.charge Ledger.refund"),
        needs=(VIRTUAL_LOCKS,),
        flags=(FOUR_CARRIERS,),
    ),
    Scenario("ok-ordered-locks", "shop.Ledger ordered"),
    Scenario("ok-main-joins-workers", "shop.NightlyBatch"),
)

CLASS_INIT_DEADLOCK = (
    Scenario("init-two-classes", "shop.Startup pair", Verdict("class-init-deadlock", "Currencies Regions")),
    Scenario("init-subclass", "shop.Startup subclass", Verdict("class-init-deadlock", "Startup$Discount")),
    Scenario("init-joins-thread", "shop.Preload thread", Verdict("class-init-deadlock", "TaxTable")),
    Scenario(
        "init-parallel-stream",
        "shop.Preload stream",
        Verdict("class-init-deadlock", "ShippingZones"),
        flags=(THREE_STREAM_WORKERS,),
    ),
    Scenario("ok-init-in-one-order", "shop.Startup ordered"),
)

POOL_STARVATION = (
    Scenario("starve-future", "shop.OrderPage future", Verdict("pool-starvation", "OrderPage.renderWithFuture")),
    Scenario("starve-join", "shop.OrderPage join", Verdict("pool-starvation", "OrderPage.renderWithJoin")),
    Scenario("starve-latch", "shop.OrderPage latch", Verdict("pool-starvation", "OrderPage.renderWithLatch")),
    Scenario("ok-children-on-other-pool", "shop.OrderPage separate"),
)

RESOURCE_POOL_EXHAUSTED = (
    Scenario("exhaust-own-pool", "shop.Invoicing leak", Verdict("resource-pool-exhausted", "ConnectionPool.borrow")),
    Scenario(
        "exhaust-hikari-leak",
        "shop.OrderRepository leak",
        Verdict("resource-pool-exhausted", "OrderRepository.archive"),
        needs=(HIKARI,),
    ),
    Scenario(
        "exhaust-hikari-stuck-io",
        "shop.OrderRepository remote-call",
        Verdict("stuck-io resource-pool-exhausted", "StockClient.fetchLevel OrderRepository.reserve"),
        needs=(HIKARI,),
        backend=NEVER,
    ),
    Scenario("ok-own-pool-full", "shop.Invoicing"),
    Scenario("ok-hikari-full", "shop.OrderRepository", needs=(HIKARI,)),
    Scenario("ok-queue-consumers", "shop.Mailer"),
)

LOCK_CONVOY = (
    Scenario(
        "convoy-monitor",
        "shop.ExchangeRates refreshThrottled",
        Verdict("lock-convoy", "ExchangeRates.refreshThrottled"),
    ),
    Scenario(
        "convoy-reentrant-lock",
        "shop.ExchangeRates refreshLocked",
        Verdict("lock-convoy", "StockClient.fetchLevel"),
        backend=0.7,
    ),
    Scenario(
        "convoy-stuck-io",
        "shop.ExchangeRates refreshSynchronized",
        Verdict("stuck-io lock-convoy", "StockClient.fetchLevel ExchangeRates.refreshSynchronized"),
        backend=NEVER,
    ),
    Scenario("ok-slow-call-outside-lock", "shop.ExchangeRates refreshThenPublish", backend=0.1),
)

STUCK_IO = (
    Scenario("stuck-socket", "shop.StockClient socket", Verdict("stuck-io", "StockClient.fetchLevel"), backend=NEVER),
    Scenario("stuck-http", "shop.StockClient http", Verdict("stuck-io", "StockClient.fetchOverHttp"), backend=NEVER),
    Scenario("ok-socket-answers", "shop.StockClient socket", backend=0.05),
    Scenario("ok-http-answers", "shop.StockClient http", backend=0.05),
    Scenario("ok-idle-connections", "shop.TillServer 24", idle_clients=24),
    Scenario("ok-quiet-subscription", "shop.PriceFeed", backend=NEVER),
)

CPU = (
    Scenario(
        "hot-endless-loop",
        "shop.ProductImport cycle",
        Verdict("hot-loop", "ProductImport.findRoot", innocent="import-poller"),
        cpu=Cpu.BUSY,
    ),
    Scenario(
        "hot-regex",
        "shop.ProductImport regex",
        Verdict("hot-loop", "ProductImport.validateRow", innocent="import-poller"),
        cpu=Cpu.BUSY,
    ),
    Scenario("ok-busy-worker", "shop.Analytics", cpu=Cpu.BUSY),
    Scenario("cpu-shared-core", "shop.Analytics", Verdict("cpu-starvation", ""), cpu=Cpu.STARVED),
)

PINNING = "virtual-thread-pinning"
VIRTUAL_THREAD_PINNING = (
    # Without the trace, JDK 21 does not say which frame holds the monitor.
    quotes("pin-monitor", "monitor", Verdict(PINNING, "StockClient.fetchLevel", healthy_from=24)),
    quotes(
        "pin-monitor-traced",
        "monitor",
        Verdict(PINNING, "Basket.reprice StockClient.fetchLevel", healthy_from=24),
        trace=True,
    ),
    quotes("pin-initialiser", "initialiser", Verdict(PINNING, "Tariffs")),
    quotes("pin-native-frame", "native", Verdict(PINNING, "RuleEngine.evaluate StockClient.fetchLevel")),
    quotes("ok-virtual-reentrant-lock", "lock"),
    quotes("ok-rare-pinning", "rare", trace=True),
)

SERVERS = (
    Scenario("ok-tomcat-idle", "web.TomcatShop product 0", needs=(TOMCAT,)),
    Scenario("ok-tomcat-loaded", "web.TomcatShop product 100", needs=(TOMCAT,), clients=16),
    Scenario("ok-tomcat-hikari-idle", "web.TomcatShop orders 0", needs=(TOMCAT,)),
    Scenario("ok-tomcat-hikari-loaded", "web.TomcatShop orders 100", needs=(TOMCAT,), clients=16),
    Scenario("ok-jetty-idle", "web.JettyShop 0", needs=(JETTY,)),
    Scenario("ok-jetty-loaded", "web.JettyShop 100", needs=(JETTY,), clients=16),
    Scenario("ok-netty-idle", "web.NettyShop 0", needs=(NETTY,), idle_clients=8),
    Scenario("ok-netty-loaded", "web.NettyShop 100", needs=(NETTY,), clients=16),
    Scenario(
        "tomcat-convoy",
        "web.TomcatShop rates 24",
        Verdict("lock-convoy", "ExchangeRates.refreshThrottled", innocent="org.apache"),
        needs=(TOMCAT,),
        clients=24,
    ),
    Scenario(
        "tomcat-stuck-backend",
        "web.TomcatShop stock 24",
        Verdict("stuck-io", "StockClient.fetchLevel", innocent="Acceptor Poller"),
        needs=(TOMCAT,),
        backend=NEVER,
        clients=24,
    ),
    Scenario("netty-leaked-groups", "web.Webhooks", Verdict("thread-leak", "nioEventLoopGroup"), needs=(NETTY,)),
)

# The programs that thrash keep about 55 MB alive, which overflows this old generation.
TIGHT_HEAP = "-Xms64m -Xmx64m -Xmn12m"
# Promotes early, so that the old generation is collected several times in a recording.
BRISK_HEAP = "-Xms96m -Xmx96m -Xmn8m -XX:MaxTenuringThreshold=1"
PLAIN_HEAP = "-Xms96m -Xmx96m"
# Parallel would otherwise resize its spaces, or give up on a heap that thrashes.
STEADY = "-XX:-UseAdaptiveSizePolicy -XX:-UseGCOverheadLimit"

FINALIZER_BACKLOG = (
    logged(
        "finalizer-contended-lock",
        "memory.PaymentGateway contended",
        PARALLEL,
        f"{TIGHT_HEAP} {STEADY}",
        Verdict("lock-convoy finalizer-backlog gc-thrash", "GatewayClient RouteTable", innocent="HashMap byte[] [B"),
    ),
    logged(
        "finalizer-slow-cleaner",
        "memory.Uploads",
        SERIAL,
        TIGHT_HEAP,
        Verdict("finalizer-backlog gc-thrash", "SpoolEraser", innocent="HashMap byte[] [B"),
        CLEANER,
    ),
    logged("ok-clients-closed", "memory.PaymentGateway closed", PARALLEL, f"{TIGHT_HEAP} {STEADY}"),
    logged("ok-finalizer-keeps-up", "memory.PaymentGateway finalized", PARALLEL, f"{TIGHT_HEAP} {STEADY}"),
)

# -Xbatch has the loop compiled by the end of its warm-up.
LOOP_FLAGS = f"{TIGHT_HEAP} -Xbatch"
POLLS = "-XX:+UseCountedLoopSafepoints"
COUNTED_LOOP = logged(
    "safepoint-counted-loop",
    "memory.Settlement int",
    PARALLEL,
    LOOP_FLAGS,
    Verdict("slow-safepoint", "", innocent="printSummary request-handler"),
)
SLOW_SAFEPOINT = (
    COUNTED_LOOP,
    logged(
        "safepoint-timeout",
        "memory.Settlement int",
        SERIAL,
        f"{LOOP_FLAGS} -XX:+SafepointTimeout -XX:SafepointTimeoutDelay=500",
        Verdict("slow-safepoint", "settlement-1", innocent="printSummary request-handler"),
    ),
    replace(cured("ok-loop-polls", COUNTED_LOOP, POLLS), remedy=False),
    cured("ok-loop-strip-mined", COUNTED_LOOP, f"{POLLS} -XX:LoopStripMiningIter=1000", STRIP_MINING),
    replace(cured("ok-loop-long-index", COUNTED_LOOP, "", LONG_LOOPS_POLL), command="memory.Settlement long"),
)

AUDIT_LEAK = Verdict("memory-leak", "AuditEvent", beside="gc-thrash")
SMALL_HEAP = logged("heap-too-small", "memory.SearchIndex plain 54 900 1", SERIAL, TIGHT_HEAP, Verdict("gc-thrash", ""))
OPERATOR = (Probe("gc-run", "jcmd PID GC.run"), Probe("jmap", "jmap -histo:live PID"))
HEAP = (
    replace(logged("heap-leak", "memory.AuditTrail steady", SERIAL, BRISK_HEAP, AUDIT_LEAK), cpu=Cpu.LIGHT),
    logged(
        "heap-leak-thrashing",
        "memory.AuditTrail fast",
        SERIAL,
        TIGHT_HEAP,
        Verdict("memory-leak gc-thrash", "AuditEvent"),
    ),
    SMALL_HEAP,
    logged("ok-cache-levels-off", "memory.RenderedViews bounded", SERIAL, BRISK_HEAP),
    logged("ok-warm-up", "memory.RenderedViews warm-up", G1, PLAIN_HEAP),
    logged("ok-sawtooth", "memory.RenderedViews empty", PARALLEL, f"{BRISK_HEAP} -Xms48m -Xmx48m {STEADY}"),
    replace(logged("ok-operator-collections", "memory.SearchIndex plain 30 10 0", G1, PLAIN_HEAP), probes=OPERATOR),
    cured("ok-heap-enlarged", SMALL_HEAP, "-Xmx256m"),
)

UNLOADED = replace(logged("ok-loaders-unloaded", "memory.Templates dropped 20", G1, PLAIN_HEAP), probes=(LOADERS,))
CLASSLOADER_LEAK = (
    replace(
        UNLOADED,
        name="loaders-retained",
        command="memory.Templates retained 20",
        verdict=Verdict("classloader-leak", "TemplateLoader"),
    ),
    UNLOADED,
)

TIDY_OFTEN = "memory.SearchIndex tidy-often 45 10 0"
SYSTEM_GC = logged("explicit-gc", TIDY_OFTEN, G1, PLAIN_HEAP, Verdict("explicit-gc", ""))
CONCURRENT = "-XX:+ExplicitGCInvokesConcurrent"
EXPLICIT_GC = (
    SYSTEM_GC,
    logged("ok-rare-explicit-gc", "memory.SearchIndex tidy-rarely 10 10 0", G1, PLAIN_HEAP),
    cured("ok-explicit-gc-disabled", SYSTEM_GC, "-XX:+DisableExplicitGC"),
    cured("ok-explicit-gc-concurrent", SYSTEM_GC, CONCURRENT),
    cured("ok-explicit-gc-concurrent-cms", logged("", TIDY_OFTEN, CMS, PLAIN_HEAP), CONCURRENT),
)


def failure(rule: str, command: str, collector: Collector, flags: str, beside: str = "") -> Scenario:
    """A collector's failure, named after its rule. It may come before or after gc-thrash in the chain."""
    return logged(rule, command, collector, flags, Verdict(rule, "", beside=f"gc-thrash {beside}"))


CMS_STARTS_AT = "-XX:+UseCMSInitiatingOccupancyOnly -XX:CMSInitiatingOccupancyFraction="
# A cycle would otherwise wait up to 5 s for its remark, far longer than so small a heap takes to fill.
NO_PRECLEAN_WAIT = "-XX:CMSScheduleRemarkEdenSizeThreshold=1g"
CMS_FAILURE = failure(
    "concurrent-mode-failure",
    "memory.SearchIndex sessions 70 250 0",
    CMS,
    f"{BRISK_HEAP} {NO_PRECLEAN_WAIT} {CMS_STARTS_AT}99",
)
EVACUATION = failure("evacuation-failure", "memory.SearchIndex plain 53 100 20", G1, "-Xms64m -Xmx64m")
HUMONGOUS = failure(
    "humongous-allocation", "memory.SearchIndex large-results 60 10 0", G1, PLAIN_HEAP, beside="evacuation-failure"
)
# The ZGC of JDK 11 keeps 34 MB in reserve.
ANY_STALL = failure("allocation-stall", "memory.SearchIndex plain 55 800 0", ZGC, "-Xms128m -Xmx128m")
STALL = replace(ANY_STALL, needs=(*ANY_STALL.needs, Needs(max_jdk=22, why="ZGC has generations from JDK 23")))
# Generations cope with garbage that dies young, so this one replaces old data.
OLD_STALL = replace(
    ANY_STALL,
    name="allocation-stall-generational",
    command="memory.SearchIndex plain 65 400 200",
    needs=(Needs(min_jdk=23, why="ZGC has generations by default from JDK 23"),),
)
# Pacing would slow the program down instead.
UNPACED = "-XX:+UnlockExperimentalVMOptions -XX:-ShenandoahPacing"
DEGENERATED = failure("degenerated-gc", "memory.SearchIndex plain 65 800 0", SHENANDOAH, f"{PLAIN_HEAP} {UNPACED}")
METASPACE = failure(
    "metaspace-gc", "memory.Templates beside-data 90", PARALLEL, "-Xms192m -Xmx192m -XX:MetaspaceSize=8m"
)
Z_GENERATIONAL = Needs(min_jdk=21, max_jdk=22, why="generations are a choice only in the ZGC of JDK 21 and 22")
COLLECTOR_FAILURES = (
    CMS_FAILURE,
    EVACUATION,
    HUMONGOUS,
    STALL,
    OLD_STALL,
    DEGENERATED,
    METASPACE,
    cured("ok-cms-starts-earlier", CMS_FAILURE, f"{CMS_STARTS_AT}80"),
    cured("ok-cms-heap-enlarged", CMS_FAILURE, "-Xmx384m"),
    cured("ok-g1-heap-enlarged", EVACUATION, "-Xmx256m"),
    cured("ok-g1-regions-enlarged", HUMONGOUS, "-XX:G1HeapRegionSize=2m"),
    cured("ok-zgc-heap-enlarged", STALL, "-Xmx768m"),
    cured("ok-zgc-generations-enlarged", OLD_STALL, "-Xmx768m"),
    cured("ok-zgc-generational", STALL, "-XX:+ZGenerational", Z_GENERATIONAL),
    cured("ok-shenandoah-heap-enlarged", DEGENERATED, "-Xmx768m"),
    cured("ok-metaspace-enlarged", METASPACE, "-XX:MetaspaceSize=256m"),
)

DIED = Verdict("out-of-memory", "", beside="memory-leak gc-thrash evacuation-failure")
OUT_OF_MEMORY = tuple(
    replace(logged(name, "memory.AuditTrail fatal", collector, f"-Xmx32m {flags}", DIED), evidence=Evidence.REMAINS)
    for name, collector, flags in (("oom-in-output", SERIAL, ""), ("oom-crash", G1, "-XX:+CrashOnOutOfMemoryError"))
)

SHIPMENT_LEAK = Verdict("memory-leak", "Shipments.inTransit Shipments$Shipment", innocent="labelCache Label")
# Serial would otherwise leave garbage behind in three full collections of four, as much as a second of this leak.
EXACT_HEAP = f"{BRISK_HEAP} -XX:MarkSweepAlwaysCompactCount=1"
DUMPED_LEAK = replace(
    logged("dump-static-map", "memory.Shipments lost", SERIAL, EXACT_HEAP, replace(SHIPMENT_LEAK, beside="gc-thrash")),
    cpu=Cpu.LIGHT,
    heap_dump=True,
)
HEAP_DUMPS = (
    DUMPED_LEAK,
    replace(DUMPED_LEAK, name="ok-dump-bounded-cache", command="memory.Shipments delivered", verdict=None),
    Scenario(
        "dump-out-of-memory",
        "memory.Shipments fatal",
        replace(SHIPMENT_LEAK, chain="memory-leak out-of-memory"),
        flags=("-XX:+UseG1GC", "-Xmx64m"),
        evidence=Evidence.LAST_HEAP,
    ),
    Scenario(
        "dump-finalizer-queue",
        "memory.PaymentGateway contended",
        Verdict("lock-convoy finalizer-backlog", "GatewayClient RouteTable", innocent="HashMap byte[] [B"),
        flags=("-XX:+UseParallelGC", "-Xms96m", "-Xmx96m"),
        cpu=Cpu.BUSY,
        heap_dump=True,
    ),
    replace(
        UNLOADED,
        name="dump-loaders-retained",
        command="memory.Templates retained 20",
        verdict=Verdict("classloader-leak", "TemplateLoader Templates.retained"),
        heap_dump=True,
    ),
)

LOGGED_SERVERS = tuple(
    replace(logged(f"ok-tomcat-{name}", "web.TomcatShop listing 100", collector, PLAIN_HEAP, None, TOMCAT), clients=16)
    for name, collector in (("g1", G1), ("parallel", PARALLEL), ("zgc", ZGC))
)


def flown(name: str, like: str, flight: Flight, verdict: Verdict | None = None) -> Scenario:
    """Another scenario's program, with a flight recording as the only evidence."""
    others = (*THREAD_LEAK, *LOCK_CONVOY, *VIRTUAL_THREAD_PINNING, *SERVERS, *SLOW_SAFEPOINT, *HEAP, *HEAP_DUMPS)
    scenario = next(other for other in others if other.name == like)
    return replace(scenario, name=name, verdict=verdict, evidence=Evidence.FLIGHT, flight=flight, heap_dump=False)


LEAK_ORIGIN = Verdict("thread-leak", "WorkQueue.<init> FeedImport$Builder.<init>", innocent="lambda$main")
MONITOR_PIN = Verdict(PINNING, "Basket.reprice StockClient.fetchLevel", healthy_from=24)
NATIVE_PIN = Verdict(PINNING, "RuleEngine.evaluate StockClient.fetchLevel")
# The loop is inlined into runLoop, and samples land on the line after it.
LOOP_ORIGIN = Verdict("slow-safepoint", "settlement-1 Settlement.runLoop", innocent="printSummary request-handler")
LEAK_SITE = Verdict("memory-leak", "Shipments.ship", innocent="Traffic Label", beside="gc-thrash")
HOLDER = Verdict("lock-convoy", "ExchangeRates.refreshLocked StockClient.fetchLevel")
LOOP_FLIGHT = Flight(OWN_SETTINGS, 8, from_start=True)
HEAP_FLIGHT = Flight("profile", 8, from_start=True, paths_to_roots=True)
FLIGHTS = (
    flown("flight-leak-origin", "leak-replaced-queue", Flight(), LEAK_ORIGIN),
    flown("ok-flight-queues-closed", "ok-queues-closed", Flight()),
    flown("flight-pin-monitor", "pin-monitor", Flight(OWN_SETTINGS), MONITOR_PIN),
    # On JDK 25 these pins never end, so only the dumps that the default settings take can show them.
    flown("flight-pin-native-frame", "pin-native-frame", Flight(), NATIVE_PIN),
    flown("ok-flight-rare-pinning", "ok-rare-pinning", Flight(OWN_SETTINGS)),
    flown("flight-counted-loop", "safepoint-counted-loop", LOOP_FLIGHT, LOOP_ORIGIN),
    flown("ok-flight-loop-polls", "ok-loop-polls", LOOP_FLIGHT),
    flown("flight-leak-site", "dump-static-map", replace(HEAP_FLIGHT, sampled_method="Shipments.ship"), LEAK_SITE),
    flown("ok-flight-bounded-cache", "ok-dump-bounded-cache", HEAP_FLIGHT),
    # These settings take no dump in so short a time, so the holder comes from the events alone.
    replace(flown("flight-convoy-holder", "convoy-reentrant-lock", Flight(OWN_SETTINGS, 9), HOLDER), backend=0.05),
    flown("ok-flight-call-outside-lock", "ok-slow-call-outside-lock", Flight(OWN_SETTINGS)),
    flown("ok-flight-jetty", "ok-jetty-loaded", Flight("profile", 3, paths_to_roots=True)),
)

CATALOGUE = (
    *THREAD_LEAK,
    *DEADLOCK,
    *CLASS_INIT_DEADLOCK,
    *POOL_STARVATION,
    *RESOURCE_POOL_EXHAUSTED,
    *LOCK_CONVOY,
    *STUCK_IO,
    *CPU,
    *VIRTUAL_THREAD_PINNING,
    *SERVERS,
    *FINALIZER_BACKLOG,
    *SLOW_SAFEPOINT,
    *HEAP,
    *CLASSLOADER_LEAK,
    *EXPLICIT_GC,
    *COLLECTOR_FAILURES,
    *OUT_OF_MEMORY,
    *HEAP_DUMPS,
    *LOGGED_SERVERS,
    *FLIGHTS,
)
