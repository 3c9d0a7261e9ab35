package example.shop;

import example.support.Program;
import example.support.Threads;
import example.support.Work;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadPoolExecutor;

/** Leaks one executor a second beside a larger pool that is meant to be there. */
public final class ReportExport {
  private static void export(boolean fixed) throws Exception {
    // Not newSingleThreadExecutor: the collector shuts that one down once it is unreachable.
    ExecutorService writer = Executors.newFixedThreadPool(1);
    writer.submit(Threads.unchecked(() -> Thread.sleep(900))).get();
    if (fixed) {
      writer.shutdown();
    }
  }

  public static void main(String[] args) throws Exception {
    boolean fixed = Program.begin(args).equals("fixed");
    ThreadPoolExecutor orders = (ThreadPoolExecutor) Threads.pool("order-worker", 64);
    orders.prestartAllCoreThreads();
    Threads.every(100, "report-scheduler", () -> {
      orders.execute(() -> Work.compute(1));
      export(fixed);
    });
    Program.readyAfterSteps(fixed ? 1 : 8);
  }
}
