package example.shop;

import example.support.Program;
import example.support.Threads;
import example.support.Work;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Phaser;

/** Pools whose thread counts look like a leak and are not. */
public final class Thumbnails {
  /** A fixed pool starts a thread for every task until it is full, even while others are idle. */
  private static void fillLazily() throws InterruptedException {
    ExecutorService pool = Threads.pool("thumbnail", 48);
    Threads.every(300, "upload-poller", () -> pool.execute(() -> Work.compute(1)));
    Program.readyAfterSteps(6);
  }

  /** A cached pool keeps the threads of a burst for a minute. */
  private static void burst() throws InterruptedException {
    int uploads = 200;
    ExecutorService pool = Executors.newCachedThreadPool(Threads.named("thumbnail"));
    Phaser allStarted = new Phaser(uploads);
    for (int i = 0; i < uploads; i++) {
      pool.execute(allStarted::arriveAndAwaitAdvance);
    }
    Program.readyWhenInside(uploads, "ThreadPoolExecutor.getTask");
  }

  public static void main(String[] args) throws Exception {
    if (Program.begin(args).equals("burst")) {
      burst();
    } else {
      fillLazily();
    }
  }
}
