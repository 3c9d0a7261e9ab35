package example.memory;

import example.support.Program;
import example.support.Threads;
import java.lang.ref.Cleaner;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;

/** Each upload leaves a slow action to one Cleaner thread. Needs JDK 9. */
public final class Uploads {
  private static final int PAGES_PER_UPLOAD = 2;
  // Holds a 64 MB heap just short of OutOfMemoryError.
  private static final Semaphore quota = new Semaphore(54 * Rows.PAGES_PER_MB / PAGES_PER_UPLOAD);
  private static final Cleaner cleaner = Cleaner.create();

  private static final class SpoolEraser implements Runnable {
    private final List<Map<Integer, byte[]>> blocks = Rows.pages(PAGES_PER_UPLOAD);

    @Override
    public void run() {
      Threads.unchecked(() -> Thread.sleep(10 * blocks.size())).run();
      quota.release();
    }
  }

  private static void receive() {
    for (int i = 0; i < 16 && quota.tryAcquire(); i++) {
      cleaner.register(new Object(), new SpoolEraser());
    }
  }

  public static void main(String[] args) throws Exception {
    Program.begin(args);
    Traffic.serve(1000, Uploads::receive);
    Traffic.readyAfterOneSecond();
  }
}
