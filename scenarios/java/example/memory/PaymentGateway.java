package example.memory;

import example.support.Program;
import example.support.Threads;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;

/** Each request makes a client whose finalizer needs the lock that requests take. */
public final class PaymentGateway {
  private static final int PAGES_PER_CLIENT = 2;
  // Holds a 64 MB heap just short of OutOfMemoryError.
  private static final Semaphore quota = new Semaphore(54 * Rows.PAGES_PER_MB / PAGES_PER_CLIENT);
  private static final RouteTable routes = new RouteTable();

  private static final class RouteTable {
    private int leases;

    synchronized void lease() {
      leases++;
    }

    synchronized void resolveAndLease() throws InterruptedException {
      resolve();
      lease();
    }

    synchronized void release() {
      leases--;
    }
  }

  private static final class GatewayClient {
    private List<Map<Integer, byte[]>> settings = Rows.pages(PAGES_PER_CLIENT);

    void close() {
      routes.release();
      settings = null;
      quota.release();
    }

    @Override
    protected void finalize() {
      if (settings != null) {
        // Monitors are unfair: without this gap, the finalizer would take the lock again before a waiter woke.
        LockSupport.parkNanos(50_000);
        close();
      }
    }
  }

  private static void resolve() throws InterruptedException {
    Thread.sleep(1);
  }

  private static void payResolvingUnderLock() throws InterruptedException {
    routes.resolveAndLease();
    if (quota.tryAcquire()) {
      new GatewayClient();
    }
    Traffic.discard(800);
  }

  private static void pay(boolean close) throws InterruptedException {
    resolve();
    routes.lease();
    quota.acquire();
    GatewayClient client = new GatewayClient();
    Traffic.discard(160);
    if (close) {
      client.close();
    }
  }

  public static void main(String[] args) throws Exception {
    String variant = Program.begin(args);
    if (variant.equals("contended")) {
      Threads.saturate("payment", 16, PaymentGateway::payResolvingUnderLock);
    } else {
      Traffic.serve(0, () -> pay(variant.equals("closed")));
    }
    Traffic.readyAfterOneSecond();
  }
}
