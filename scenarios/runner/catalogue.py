"""Every scenario: the program to run and the verdict to expect. No verdict means healthy."""

from __future__ import annotations

from .model import NEVER, Cpu, Needs, Scenario, Verdict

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

# Fixed sizes, so that the host's core count does not change what happens.
FOUR_CARRIERS = "-Djdk.virtualThreadScheduler.parallelism=4"
THREE_STREAM_WORKERS = "-Djava.util.concurrent.ForkJoinPool.common.parallelism=3"
TRACE_PINNING = "-Djdk.tracePinnedThreads=full"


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
)
