package example.quotes;

import example.shop.StockClient;
import example.support.Program;
import example.support.Task;
import example.support.Threads;
import java.io.IOException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** A virtual thread for each request. Requests share no lock, so only pinning can make them queue. */
public final class QuoteService {
  private static final AtomicInteger requests = new AtomicInteger();

  private static final class Basket {
    private final Lock lock = new ReentrantLock();

    synchronized void reprice() throws IOException {
      StockClient.fetchLevel();
    }

    void repriceLocked() throws IOException {
      lock.lock();
      try {
        StockClient.fetchLevel();
      } finally {
        lock.unlock();
      }
    }

    void repriceAndSample() throws Exception {
      if (requests.incrementAndGet() % 40 == 1) {
        synchronized (this) {
          Thread.sleep(2);
        }
      }
      repriceLocked();
    }
  }

  private static final class Tariffs {
    private static volatile boolean published;

    static {
      try {
        while (!published) {
          Thread.sleep(1000);
        }
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }

    static void lookUp() {}
  }

  public static void main(String[] args) throws Exception {
    Task request = switch (Program.begin(args)) {
      case "monitor" -> () -> new Basket().reprice();
      case "lock" -> () -> new Basket().repriceLocked();
      case "rare" -> () -> new Basket().repriceAndSample();
      case "initialiser" -> () -> Tariffs.lookUp();
      case "native" -> RuleEngine.load();
      default -> throw new IllegalArgumentException("unknown variant");
    };
    ExecutorService executor = Executors.newThreadPerTaskExecutor(Thread.ofVirtual().name("quote-", 1).factory());
    Threads.every(40, "quote-acceptor", () -> executor.execute(Threads.unchecked(request)));
    Program.readyAfterSteps(40);
  }
}
