package example.memory;

import example.support.Program;
import example.support.Task;
import example.support.Threads;

/** The allocation of an ordinary service. Rates are upper bounds: a paused program does not catch up. */
final class Traffic {
  static final int REQUESTS_PER_SECOND = 100;
  private static final int BUFFER_KB = 4;
  private static volatile Object sink;

  private Traffic() {}

  /** Serves requests, each of which also makes its share of garbage that dies young. */
  static void serve(int garbageMbPerSecond, Task request) {
    Threads.every(1000 / REQUESTS_PER_SECOND, "request-handler", () -> {
      request.run();
      discard(garbageMbPerSecond * 1024 / REQUESTS_PER_SECOND);
    });
  }

  /** Opens 45 MB of sessions a second. Each lives 0.2 s, to die in the old generation of a small heap. */
  static void openSessions() {
    byte[][] sessions = new byte[512][];
    Threads.start("session-manager", () -> {
      for (int next = 0;; next++) {
        sessions[next % sessions.length] = new byte[16 * 1024];
        if (next % 30 == 0) {
          Thread.sleep(10);
        }
      }
    });
  }

  static void discard(int kilobytes) {
    for (int made = 0; made < kilobytes; made += BUFFER_KB) {
      discard(new byte[BUFFER_KB * 1024]);
    }
  }

  /** Publishes the object for a moment, so that the compiler cannot remove its allocation. */
  static void discard(Object garbage) {
    sink = garbage;
  }

  static void readyAfterOneSecond() throws InterruptedException {
    Thread.sleep(1000);
    Program.readyAfterSteps(1);
  }
}
