package example.shop;

import example.support.Program;
import example.support.Task;
import example.support.Threads;
import example.support.Work;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Phaser;

/** Parent tasks wait for children, which are queued on the parents' own pool or on another. */
public final class OrderPage {
  private static final int WORKERS = 8;

  private final ExecutorService children;

  private OrderPage(ExecutorService children) {
    this.children = children;
  }

  private void renderWithFuture() throws Exception {
    children.submit(OrderPage::loadLines).get();
  }

  private void renderWithJoin() {
    CompletableFuture.runAsync(OrderPage::loadLines, children).join();
  }

  private void renderWithLatch() throws InterruptedException {
    CountDownLatch loaded = new CountDownLatch(1);
    children.execute(() -> {
      loadLines();
      loaded.countDown();
    });
    loaded.await();
  }

  private static void loadLines() {
    Work.compute(1);
    Threads.unchecked(() -> Thread.sleep(30)).run();
  }

  private static void starve(String variant) throws InterruptedException {
    ExecutorService pool = Threads.pool("page-render", WORKERS);
    OrderPage page = new OrderPage(pool);
    Map<String, Task> variants = new HashMap<>();
    variants.put("future", page::renderWithFuture);
    variants.put("join", page::renderWithJoin);
    variants.put("latch", page::renderWithLatch);
    Phaser poolIsFull = new Phaser(WORKERS);
    for (int i = 0; i < WORKERS; i++) {
      pool.execute(Threads.unchecked(() -> {
        poolIsFull.arriveAndAwaitAdvance();
        Program.step();
        variants.get(variant).run();
      }));
    }
    Program.readyAfterSteps(WORKERS);
  }

  public static void main(String[] args) throws Exception {
    String variant = Program.begin(args);
    if (!variant.equals("separate")) {
      starve(variant);
      return;
    }
    OrderPage page = new OrderPage(Threads.pool("line-loader", 4));
    Threads.saturate("page-render", WORKERS, () -> {
      page.renderWithFuture();
      Work.compute(1);
    });
    Program.readyAfterSteps(20);
  }
}
