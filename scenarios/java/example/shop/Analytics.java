package example.shop;

import example.support.Program;
import example.support.Task;
import example.support.Threads;
import example.support.Work;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A worker that uses a whole core and finishes task after task. */
public final class Analytics {
  // Dumps are 3 s apart. With four kinds of task for 2 s each, no two of them catch the same kind.
  private static final long BATCH_NANOS = TimeUnit.SECONDS.toNanos(2);

  private static void rankProducts() {
    Work.compute(20);
  }

  private static void scoreCustomers() {
    Work.compute(30);
  }

  private static void forecastDemand() {
    Work.compute(40);
  }

  private static void detectFraud() {
    Work.compute(10);
  }

  public static void main(String[] args) throws Exception {
    Program.begin(args);
    List<Task> kinds = Arrays.asList(
        Analytics::rankProducts, Analytics::scoreCustomers, Analytics::forecastDemand, Analytics::detectFraud);
    long start = System.nanoTime();
    Threads.saturate(
        "analytics", 1, () -> kinds.get((int) ((System.nanoTime() - start) / BATCH_NANOS % kinds.size())).run());
    Program.readyAfterSteps(20);
  }
}
