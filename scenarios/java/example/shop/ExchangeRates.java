package example.shop;

import example.support.Program;
import example.support.Task;
import example.support.Threads;
import example.support.Work;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** A cache that every request goes through, with a slow step inside its lock or outside it. */
public final class ExchangeRates {
  private static final int WORKERS = 20;

  // Fair, so that the holder changes between dumps and its slow calls are seen to return.
  private final Lock lock = new ReentrantLock(true);
  private int rate;

  public synchronized void refreshThrottled() throws InterruptedException {
    Thread.sleep(700);
    rate++;
  }

  private synchronized void refreshSynchronized() throws IOException {
    rate = StockClient.fetchLevel();
  }

  private void refreshLocked() throws IOException {
    lock.lock();
    try {
      rate = StockClient.fetchLevel();
    } finally {
      lock.unlock();
    }
  }

  private void refreshThenPublish() throws IOException {
    int fetched = StockClient.fetchLevel();
    Work.compute(1);
    synchronized (this) {
      rate = fetched;
    }
  }

  public static void main(String[] args) throws Exception {
    String variant = Program.begin(args);
    ExchangeRates rates = new ExchangeRates();
    Map<String, Task> variants = new HashMap<>();
    variants.put("refreshThrottled", rates::refreshThrottled);
    variants.put("refreshSynchronized", rates::refreshSynchronized);
    variants.put("refreshLocked", rates::refreshLocked);
    variants.put("refreshThenPublish", rates::refreshThenPublish);
    Threads.saturate("checkout", WORKERS, variants.get(variant));
    Program.readyWhenInside(WORKERS / 2, "ExchangeRates." + variant);
  }
}
