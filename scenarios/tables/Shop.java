package shop;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import javax.management.ObjectName;
import jdk.jfr.Configuration;
import jdk.jfr.Recording;

/** Writes evidence of itself, with contents that the tests know, into the working directory. */
public class Shop {
  static final Map<String, Order> ORDERS = new HashMap<>();
  static final String DATABASE = "jdbc:postgresql://db/shop?password=" + System.getenv("SHOP_PASSWORD");
  static final Till TILL = new Till();

  public static void main(String[] arguments) throws Exception {
    Recording recording = new Recording(Configuration.getConfiguration("profile"));
    recording.start();
    Customer[] customers = {new Customer("Zo\u00eb"), new Customer("\u674e\u660e")};
    for (int id = 0; id < 1000; id++) ORDERS.put("order-" + id, new Order(id, customers[id % 2]));
    ORDERS.put("gift", new GiftOrder(customers[0]));

    String[] names = {"=1+1", "a \u001b[2J, b", "GET /pay?token=" + System.getenv("SHOP_PASSWORD")};
    Thread[] clerks = new Thread[names.length];
    synchronized (TILL) {
      for (int clerk = 0; clerk < clerks.length; clerk++) {
        clerks[clerk] = new Thread(TILL::open, names[clerk]);
        clerks[clerk].start();
        while (clerks[clerk].getState() != Thread.State.BLOCKED) Thread.sleep(10);
      }
      save("threads.txt", "threadPrint");
      save("histogram.txt", "gcClassHistogram");
      Thread.sleep(50);
    }
    for (Thread clerk : clerks) clerk.join();
    recording.stop();
    recording.dump(Path.of("recording.jfr"));
    ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap("heap.hprof", true);
  }

  static void save(String file, String command) throws Exception {
    Object output =
        ManagementFactory.getPlatformMBeanServer().invoke(new ObjectName("com.sun.management:type=DiagnosticCommand"),
            command, new Object[] {new String[0]}, new String[] {String[].class.getName()});
    Files.writeString(Path.of(file), (String) output);
  }
}

class Till {
  synchronized void open() {}
}

class Customer {
  final String name;

  Customer(String name) {
    this.name = name;
  }
}

class Order {
  final int id;
  final double total;
  final Customer customer;

  Order(int id, Customer customer) {
    this.id = id;
    this.total = id - 5.5;
    this.customer = customer;
  }
}

class GiftOrder extends Order {
  final byte[] card = new byte[3_000_000];

  GiftOrder(Customer customer) {
    super(-1, customer);
  }
}
