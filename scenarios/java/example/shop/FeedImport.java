package example.shop;

import example.support.Program;
import example.support.Threads;
import example.support.Work;

/** A builder makes a default queue, the caller replaces it, and shutdown closes only the replacement. */
public final class FeedImport {
  private final WorkQueue queue;

  private FeedImport(WorkQueue queue) {
    this.queue = queue;
  }

  private void shutdown() {
    queue.close();
  }

  private static final class Builder {
    private WorkQueue queue = new WorkQueue();

    Builder queue(WorkQueue replacement, boolean closeDefault) {
      if (closeDefault) {
        queue.close();
      }
      queue = replacement;
      return this;
    }

    FeedImport build() {
      return new FeedImport(queue);
    }
  }

  public static void main(String[] args) throws Exception {
    boolean fixed = Program.begin(args).equals("fixed");
    Threads.every(20, "feed-scheduler", () -> {
      FeedImport feed = new Builder().queue(new WorkQueue(), fixed).build();
      feed.queue.add(() -> Work.compute(1));
      Thread.sleep(20);
      feed.shutdown();
    });
    Program.readyAfterSteps(60);
  }
}
