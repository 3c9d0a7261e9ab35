import java.io.DataInputStream;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.LongAdder;

/**
 * Serves a number of requests that compute, allocate, share a lock and call a backend over loopback, after as many to
 * warm up. Prints the CPU seconds that the whole process took for them. With 0 requests it serves until its input ends,
 * and answers each line of it with the requests and CPU seconds so far. A second argument is the milliseconds that
 * each worker rests between requests.
 */
public final class Checkout {
  private static final int WORKERS = 8;
  private static final int MESSAGE_BYTES = 200;
  private static final Map<Integer, String> RECEIPTS = new TreeMap<>();
  private static final LongAdder SERVED = new LongAdder();

  private static String price(Random random, int depth) {
    if (depth > 0) {
      return random.nextBoolean() ? price(random, depth - 1) : price(random, depth - 1).trim();
    }
    List<String> lines = new ArrayList<>();
    for (int count = 0; count < 100; count++) {
      lines.add(String.format("article-%d x %d", random.nextInt(50_000), count));
    }
    lines.sort(null);
    return String.join(",", lines);
  }

  private static Void serve(Socket backend, int requests, int restMillis) throws Exception {
    Random random = new Random(1);
    byte[] message = new byte[MESSAGE_BYTES];
    for (int request = 0; request < requests || requests == 0; request++) {
      backend.getOutputStream().write(message);
      new DataInputStream(backend.getInputStream()).readFully(message);
      String receipt = price(random, 5 + random.nextInt(25));
      synchronized (RECEIPTS) {
        RECEIPTS.put(random.nextInt(5000), receipt);
      }
      SERVED.increment();
      if (restMillis > 0) {
        Thread.sleep(restMillis);
      }
    }
    return null;
  }

  private static double cpuSeconds() {
    return ((com.sun.management.OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getProcessCpuTime()
        / 1e9;
  }

  public static void main(String[] args) throws Exception {
    int requests = Integer.parseInt(args[0]) / WORKERS;
    ExecutorService threads = Executors.newCachedThreadPool();
    ServerSocket server = new ServerSocket(0, WORKERS, InetAddress.getLoopbackAddress());
    List<Callable<Void>> workers = new ArrayList<>();
    for (int worker = 0; worker < WORKERS; worker++) {
      Socket client = new Socket(server.getInetAddress(), server.getLocalPort());
      Socket accepted = server.accept();
      threads.submit(() -> accepted.getInputStream().transferTo(accepted.getOutputStream()));
      workers.add(() -> serve(client, requests, args.length > 1 ? Integer.parseInt(args[1]) : 0));
    }
    if (requests == 0) {
      workers.forEach(threads::submit);
      while (System.in.read() >= 0) {
        System.out.println(SERVED.sum() + " " + cpuSeconds());
      }
      System.exit(0);
    }
    threads.invokeAll(workers);
    double before = cpuSeconds();
    threads.invokeAll(workers);
    System.out.println(cpuSeconds() - before);
    System.exit(0);
  }
}
