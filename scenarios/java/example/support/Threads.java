package example.support;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;

/** Starts named threads and pools. A task that throws ends the program, so a broken scenario cannot look healthy. */
public final class Threads {
  private Threads() {}

  public static Thread start(String name, Task task) {
    Thread thread = new Thread(unchecked(task), name);
    thread.start();
    return thread;
  }

  public static ThreadFactory named(String family) {
    AtomicInteger count = new AtomicInteger();
    return body -> new Thread(body, family + "-" + count.incrementAndGet());
  }

  public static ExecutorService pool(String family, int size) {
    return Executors.newFixedThreadPool(size, named(family));
  }

  /** Keeps a new pool busy: each finished task queues its successor. */
  public static void saturate(String family, int size, Task task) {
    ExecutorService pool = pool(family, size);
    for (int i = 0; i < size; i++) {
      resubmit(pool, task);
    }
  }

  /** Runs the task again and again on a thread of its own, with a pause in between. */
  public static void every(long millis, String name, Task task) {
    start(name, () -> {
      while (true) {
        task.run();
        Program.step();
        Thread.sleep(millis);
      }
    });
  }

  public static Runnable unchecked(Task task) {
    return () -> {
      try {
        task.run();
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    };
  }

  private static void resubmit(ExecutorService pool, Task task) {
    pool.execute(unchecked(() -> {
      task.run();
      Program.step();
      resubmit(pool, task);
    }));
  }
}
