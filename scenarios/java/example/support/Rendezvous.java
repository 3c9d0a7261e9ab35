package example.support;

import java.util.concurrent.atomic.AtomicInteger;

/** Makes a race certain: nobody passes until two threads have arrived. Later arrivals pass at once. */
public final class Rendezvous {
  private final AtomicInteger arrivals = new AtomicInteger();

  /** Polls, so that a thread waiting here is never taken for one that is stuck. */
  public void meet() {
    arrivals.incrementAndGet();
    while (!hasMet()) {
      Thread.yield();
    }
  }

  public boolean hasMet() {
    return arrivals.get() >= 2;
  }
}
