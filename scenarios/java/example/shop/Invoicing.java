package example.shop;

import example.support.Program;
import example.support.Threads;
import example.support.Work;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;

/** Many workers share a small home-made pool. The leaking variant keeps the connection of every tenth invoice. */
public final class Invoicing {
  private static final int WORKERS = 16;
  private static final int CONNECTIONS = 4;

  private static final class ConnectionPool {
    private final BlockingQueue<Object> idle = new ArrayBlockingQueue<>(CONNECTIONS, true);

    ConnectionPool() {
      while (idle.offer(new Object())) {
      }
    }

    Object borrow() throws InterruptedException {
      return idle.take();
    }

    void release(Object connection) {
      idle.add(connection);
    }
  }

  private final ConnectionPool pool = new ConnectionPool();
  private final AtomicInteger invoices = new AtomicInteger();

  private void issue(boolean leaks) throws InterruptedException {
    Object connection = pool.borrow();
    Work.compute(1);
    Thread.sleep(20);
    if (invoices.incrementAndGet() % 10 == 0 && leaks) {
      return;
    }
    pool.release(connection);
  }

  public static void main(String[] args) throws Exception {
    boolean leaks = Program.begin(args).equals("leak");
    Invoicing invoicing = new Invoicing();
    Threads.saturate("invoice-worker", WORKERS, () -> invoicing.issue(leaks));
    Program.readyAfterSteps(10 * CONNECTIONS);
  }
}
