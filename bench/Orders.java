import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/**
 * Dumps a heap of orders that share their customers. Arguments: the file's megabytes, and its path. Without a path, it
 * keeps the heap until its input ends.
 */
public final class Orders {
  private static final int FILE_BYTES_PER_ORDER = 790;
  private static final Map<Long, Order> OPEN = new TreeMap<>();
  private static final List<Customer> CUSTOMERS = new ArrayList<>();

  record Customer(String name, String address) {}

  record Line(String article, int quantity) {}

  record Order(Customer customer, List<Line> lines, byte[] receipt) {}

  public static void main(String[] args) throws Exception {
    Random random = new Random(1);
    for (long id = 0; id < Long.parseLong(args[0]) * 1_000_000 / FILE_BYTES_PER_ORDER; id++) {
      if (id % 20 == 0) {
        CUSTOMERS.add(new Customer("customer " + id, id + " High Street"));
      }
      List<Line> lines = new ArrayList<>();
      for (int count = 1 + random.nextInt(5); count > 0; count--) {
        lines.add(new Line("article-" + random.nextInt(50_000), count));
      }
      OPEN.put(id, new Order(CUSTOMERS.get(random.nextInt(CUSTOMERS.size())), lines, new byte[random.nextInt(200)]));
    }
    if (args.length > 1) {
      ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[1], true);
    } else {
      System.gc();
      System.out.println("ready");
      System.in.read();
    }
  }
}
