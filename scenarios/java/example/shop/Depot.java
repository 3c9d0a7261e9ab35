package example.shop;

import example.support.Program;
import example.support.Threads;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Threads that wait in every way, in interpreted, compiled and inlined frames, and a heap with every kind of value.
 * With `busy`, more threads allocate and take locks without rest.
 */
public final class Depot {
  private static class Article {
    final long number;
    final String name;

    Article(long number) {
      this.number = number;
      name = "article-" + number;
    }
  }

  private static final class Crate extends Article {
    final boolean isFragile = true;
    final byte layer = -2;
    final char zone = '\u00e9';
    final short row = -300;
    final float weight = 1.5f;
    final double price = 2.25;
    final int[] counts = {1, 70_000};
    final Article[][] shelves = {{new Article(7), null}};

    Crate(long number) {
      super(number);
    }
  }

  private static final class Gate {}

  private static final class Dock {}

  private static final class Pallet { final byte[] load = new byte[1000]; }

  private static final class Scrap {}

  private static final Map<Long, Article> STOCK = new HashMap<>();
  private static final Crate SAMPLE = new Crate(-5_000_000_000L);
  private static final long[] LEDGER = new long[400_000];
  private static final Gate GATE = new Gate();
  private static final ReentrantLock CRANE = new ReentrantLock();
  private static final List<Object> PLUGINS = new ArrayList<>();
  private static final CountDownLatch WARM = new CountDownLatch(2);
  private static volatile Object latest;

  private static final class Slow {
    static {
      rest();
    }

    static void use() {}
  }

  private static void rest() {
    while (true) {
      LockSupport.park();
    }
  }

  private static List<Pallet> pallets(int count) {
    List<Pallet> pallets = new LinkedList<>();
    while (pallets.size() < count) {
      pallets.add(new Pallet());
    }
    return pallets;
  }

  private static void pause(long nanoseconds) {
    LockSupport.parkNanos(nanoseconds);
  }

  private static int lift(Object dock, List<Pallet> pallets, long nanoseconds) {
    synchronized (dock) {
      pause(nanoseconds);
      return pallets.size();
    }
  }

  private static int load(Object dock, List<Pallet> pallets, long nanoseconds) {
    synchronized (Dock.class) {
      return lift(dock, pallets, nanoseconds) + 1;
    }
  }

  private static int pass(Object gate, int count) {
    synchronized (gate) {
      return count + 1;
    }
  }

  private static void loadAndRest() {
    Dock dock = new Dock();
    for (int round = 0; round < 30_000; round++) {
      load(dock, pallets(1), -1);
    }
    WARM.countDown();
    while (true) {
      load(dock, pallets(3000), Long.MAX_VALUE / 2);
    }
  }

  private static void queueAtGate() {
    for (int round = 0; round < 30_000; round++) {
      pass(new Gate(), round);
    }
    WARM.countDown();
    pass(GATE, 0);
  }

  private static void guard(CountDownLatch holding) throws InterruptedException {
    List<Pallet> kept = pallets(5000);
    for (int round = 0; round < 3; round++) {
      // Its slot keeps a pointer that no longer counts.
      Object unused = new Scrap();
    }
    synchronized (GATE) {
      CRANE.lock();
      holding.countDown();
      Thread.sleep(Long.MAX_VALUE);
    }
    latest = kept;
  }

  private static synchronized void awaitOrders() throws InterruptedException {
    while (true) {
      Depot.class.wait();
    }
  }

  private static void pack(int depth, Map<Long, Article> recent, long number) {
    if (depth > 0) {
      pack(depth - 1, recent, number);
      return;
    }
    synchronized (recent) {
      recent.put(number % 5000, new Crate(number));
    }
  }

  private static void packForever(Map<Long, Article> recent, CountDownLatch packing) {
    List<Pallet> kept = pallets(500);
    packing.countDown();
    for (long number = 0; !kept.isEmpty(); number++) {
      pack((int) (number % 7), recent, number);
    }
  }

  public static void main(String[] args) throws Exception {
    boolean isBusy = Program.begin(args).equals("busy");
    for (long number = 0; number < 60_000; number++) {
      STOCK.put(number, number % 10 == 0 ? new Crate(number) : new Article(number));
    }
    ClassLoader loader = new ClassLoader() {};
    PLUGINS.add(Proxy.newProxyInstance(loader, new Class<?>[] {Runnable.class}, (proxy, method, values) -> null));
    CountDownLatch holding = new CountDownLatch(1);
    Threads.start("guard", () -> guard(holding));
    holding.await();
    Threads.start("loader", Depot::loadAndRest);
    Threads.start("visitor", Depot::queueAtGate);
    Threads.start("crane-\u00fc\u20ac", CRANE::lock);
    Threads.start("clerk", Depot::awaitOrders);
    Threads.start("porter", () -> new ServerSocket(0, 1, InetAddress.getLoopbackAddress()).accept());
    Threads.start("starter-1", Slow::use);
    WARM.await();
    Threads.start("starter-2", Slow::use);
    Thread.sleep(300);
    Map<Long, Article> recent = new HashMap<>();
    if (isBusy) {
      CountDownLatch packing = new CountDownLatch(2);
      Threads.start("packer-1", () -> packForever(recent, packing));
      Threads.start("packer-2", () -> packForever(recent, packing));
      packing.await();
      Thread.sleep(300);
    }
    Program.ready();
  }
}
