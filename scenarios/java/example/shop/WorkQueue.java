package example.shop;

import example.support.Threads;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.ThreadFactory;

/** Runs jobs in order on a thread that starts with the queue and ends when it is closed. */
final class WorkQueue implements Runnable {
  private static final ThreadFactory THREADS = Threads.named("work-queue");

  private final Queue<Runnable> jobs = new ArrayDeque<>();
  private boolean closed;

  WorkQueue() {
    THREADS.newThread(this).start();
  }

  synchronized void add(Runnable job) {
    jobs.add(job);
    notifyAll();
  }

  synchronized void close() {
    closed = true;
    notifyAll();
  }

  @Override
  public void run() {
    try {
      for (Runnable job = next(); job != null; job = next()) {
        job.run();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized Runnable next() throws InterruptedException {
    while (jobs.isEmpty() && !closed) {
      wait();
    }
    return jobs.poll();
  }
}
