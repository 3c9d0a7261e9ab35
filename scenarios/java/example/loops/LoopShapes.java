package example.loops;

import example.support.Program;
import java.lang.management.ManagementFactory;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntConsumer;

/**
 * Loops without a safepoint poll, in the shapes that the compiler gives them. Each runs in turn on a thread that is
 * named after the method with the loop, while safepoints are asked for. They start once a tool has attached, and the
 * program ends after the last. Needs -Xbatch and a collector without polls.
 */
public final class LoopShapes {
  private static final long RUN_NANOS = 400_000_000;
  private static final int[] CELLS = new int[1000];
  private static volatile long result;

  private interface Digest {
    long digest(int count);
  }

  private static final class Rolling implements Digest {
    @Override
    public long digest(int count) {
      long state = result;
      for (int i = 0; i < count; i++) {
        state = mix(state);
      }
      return state;
    }
  }

  private static Digest digest = new Rolling();

  private static long mix(long state) {
    return (state ^ state >>> 29) * 0x2545F4914F6CDD1DL % 1_000_000_000_039L + 1;
  }

  private static long arithmetic(int count) {
    long state = result;
    for (int i = 0; i < count; i++) {
      state = mix(state);
    }
    return state;
  }

  private static long lookup(int[] cells, int count) {
    long state = result;
    for (int i = 0; i < count; i++) {
      state = mix(state + cells[(int) (Math.abs(state) % 1000)]);
    }
    return state;
  }

  private static long nested(int[] cells, int count) {
    int sum = 0;
    for (int i = 0; i < count / 100; i++) {
      for (int j = 0; j < cells.length; j++) {
        sum += cells[j] * i ^ j;
      }
    }
    return sum;
  }

  private static long entered(int count) {
    long state = result;
    for (int i = 0; i < count; i++) {
      state = mix(state);
    }
    return state;
  }

  private static void copying(int[] cells, int count) {
    for (int i = 0; i < count / 10; i++) {
      System.arraycopy(cells, 1, cells, 0, cells.length - 1);
    }
  }

  /** Inlined before and after the long loops, with a short one of its own. */
  private static void innocent(int[] cells) {
    int sum = 0;
    for (int i = 0; i < cells.length / 20; i++) {
      sum += cells[i];
    }
    result += sum;
  }

  private static Map<String, IntConsumer> shapes(int[] cells) {
    Map<String, IntConsumer> shapes = new LinkedHashMap<>();
    shapes.put("arithmetic", count -> result = arithmetic(count));
    shapes.put("digest", count -> {
      result = digest.digest(count);
      innocent(cells);
    });
    shapes.put("lookup", count -> {
      innocent(cells);
      result = lookup(cells, count);
      innocent(cells);
    });
    shapes.put("nested", count -> {
      result = nested(cells, count);
      innocent(cells);
    });
    shapes.put("copying", count -> copying(cells, count));
    return shapes;
  }

  /** Has it compiled, and returns the count at which it runs for RUN_NANOS of CPU. */
  private static int warmUp(IntConsumer shape) {
    for (int i = 0; i < 20_000; i++) {
      shape.accept(i % 300);
    }
    int count = 2_000_000;
    long start = cpuNanos();
    shape.accept(count);
    return (int) Math.min(Integer.MAX_VALUE / 2, count * RUN_NANOS / (cpuNanos() - start));
  }

  private static long cpuNanos() {
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
  }

  public static void main(String[] args) throws Exception {
    Program.begin(args);
    Map<String, Runnable> runs = new LinkedHashMap<>();
    shapes(CELLS).forEach((name, shape) -> {
      int count = warmUp(shape);
      runs.put(name, () -> shape.accept(count));
    });
    // Called once, so that it is compiled while it runs.
    int count = warmUp(times -> result = arithmetic(times));
    runs.put("entered", () -> result = entered(count));
    Program.ready();
    while (Thread.getAllStackTraces().keySet().stream().noneMatch(one -> one.getName().equals("Attach Listener"))) {
      Thread.sleep(50);
    }
    Thread.sleep(500);
    for (Map.Entry<String, Runnable> run : runs.entrySet()) {
      Thread worker = new Thread(run.getValue(), run.getKey());
      worker.start();
      while (worker.isAlive()) {
        Thread.sleep(50);
        Thread.getAllStackTraces();
      }
    }
    Runtime.getRuntime().halt(0);
  }
}
