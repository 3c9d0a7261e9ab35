package example.shop;

import example.support.Program;
import example.support.Threads;
import example.support.Work;
import java.sql.Connection;
import javax.sql.DataSource;

/** Many workers share a HikariCP pool: they return connections, leak them, or hold them across a remote call. */
public final class OrderRepository {
  private static final int WORKERS = 16;

  private final DataSource database = Database.open();

  private void save() throws Exception {
    try (Connection connection = database.getConnection()) {
      Database.query(connection);
    }
    Work.compute(1);
    // HikariCP lets a thread take its last connection straight back, which would starve the other workers.
    Thread.sleep(2);
  }

  private void archive() throws Exception {
    Database.query(database.getConnection());
  }

  private void reserve() throws Exception {
    try (Connection connection = database.getConnection()) {
      Database.query(connection);
      StockClient.fetchLevel();
    }
  }

  public static void main(String[] args) throws Exception {
    String variant = Program.begin(args);
    OrderRepository orders = new OrderRepository();
    if (variant.equals("leak")) {
      Threads.saturate("order-worker", WORKERS, orders::archive);
      Program.readyAfterSteps(Database.CONNECTIONS);
    } else if (variant.equals("remote-call")) {
      Threads.saturate("order-worker", WORKERS, orders::reserve);
      Program.readyWhenInside(Database.CONNECTIONS, "StockClient.fetchLevel");
    } else {
      Threads.saturate("order-worker", WORKERS, orders::save);
      Program.readyAfterSteps(50);
    }
  }
}
