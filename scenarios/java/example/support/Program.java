package example.support;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/** What every program owes the runner: it says when its state is reached, and it never outlives the run. */
public final class Program {
  private static final long LIFETIME_MILLIS = 120_000;
  private static final AtomicInteger progress = new AtomicInteger();

  private Program() {}

  /** Bounds the program's life and returns the variant to play. */
  public static String begin(String[] args) {
    // halt, not exit: some programs deadlock their own shutdown.
    Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
      error.printStackTrace();
      Runtime.getRuntime().halt(1);
    });
    Threads.start("console", () -> {
      while (System.in.read() >= 0) {
      }
      Runtime.getRuntime().halt(0);
    });
    Threads.start("watchdog", () -> {
      Thread.sleep(LIFETIME_MILLIS);
      Runtime.getRuntime().halt(0);
    });
    return args.length > 0 ? args[0] : "";
  }

  public static void listening(int port) {
    System.out.println("port " + port);
  }

  /** Counts one finished unit of work. */
  public static void step() {
    progress.incrementAndGet();
  }

  public static void ready() {
    System.out.println("ready");
  }

  public static void readyWhen(BooleanSupplier reached) throws InterruptedException {
    while (!reached.getAsBoolean()) {
      Thread.sleep(50);
    }
    ready();
  }

  public static void readyAfterSteps(int steps) throws InterruptedException {
    readyWhen(() -> progress.get() >= steps);
  }

  /** Ready once this many platform threads have a frame whose "Class.method" ends as given. */
  public static void readyWhenInside(int threads, String method) throws InterruptedException {
    readyWhen(
        () -> Thread.getAllStackTraces().values().stream().filter(stack -> calls(stack, method)).count() >= threads);
  }

  /** Ready once all these threads wait without a timeout. */
  public static void readyWhenStuck(Thread... threads) throws InterruptedException {
    readyWhen(() -> Arrays.stream(threads).map(Thread::getState).allMatch(Program::isStuck));
  }

  private static boolean isStuck(Thread.State state) {
    return state == Thread.State.BLOCKED || state == Thread.State.WAITING;
  }

  private static boolean calls(StackTraceElement[] stack, String method) {
    return Arrays.stream(stack).anyMatch(
        frame -> (frame.getClassName() + "." + frame.getMethodName()).endsWith(method));
  }
}
