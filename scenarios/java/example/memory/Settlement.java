package example.memory;

import example.support.Program;
import example.support.Threads;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.IntToLongFunction;

/** A periodic job with one long loop, beside requests that need a young collection several times a second. */
public final class Settlement {
  private static final long LOOP_NANOS = TimeUnit.MILLISECONDS.toNanos(1500);
  private static final long SUMMARY_NANOS = TimeUnit.MILLISECONDS.toNanos(150);
  // As far apart as the dumps, so that they tend to be asked for during the loop.
  private static final long PERIOD_SECONDS = 3;
  private static volatile long result;
  private static int entries;

  private static long mix(long state) {
    return (state ^ state >>> 29) * 0x2545F4914F6CDD1DL % 1_000_000_000_039L + 1;
  }

  private static long checksum(int count) {
    long state = result;
    for (int i = 0; i < count; i++) {
      state = mix(state);
    }
    return state;
  }

  private static long checksumWithLongIndex(long count) {
    long state = result;
    for (long i = 0; i < count; i++) {
      state = mix(state);
    }
    return state;
  }

  /** Innocent, but it holds the first polls after the loop. */
  private static void printSummary() {
    for (long start = System.nanoTime(); System.nanoTime() - start < SUMMARY_NANOS;) {
      result++;
    }
  }

  /** Runs the loop, and sizes the next one to take LOOP_NANOS at the speed that the host now has. */
  private static void runLoop(IntToLongFunction loop, int count) {
    long start = System.nanoTime();
    result = loop.applyAsLong(count);
    entries = (int) Math.min(Integer.MAX_VALUE / 2, count * LOOP_NANOS / Math.max(1, System.nanoTime() - start));
  }

  public static void main(String[] args) throws Exception {
    IntToLongFunction loop =
        Program.begin(args).equals("long") ? Settlement::checksumWithLongIndex : Settlement::checksum;
    for (int i = 0; i < 20_000; i++) {
      runLoop(loop, 1000); // gets it compiled
    }
    runLoop(loop, 10_000_000);
    Traffic.serve(100, () -> {});
    Executors.newSingleThreadScheduledExecutor(Threads.named("settlement")).scheduleAtFixedRate(() -> {
      runLoop(loop, entries);
      printSummary();
    }, 0, PERIOD_SECONDS, TimeUnit.SECONDS);
    Program.ready();
  }
}
