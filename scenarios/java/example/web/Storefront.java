package example.web;

import example.shop.Database;
import example.support.Work;
import java.sql.Connection;
import javax.sql.DataSource;

/** The request handlers that the servlet containers run. */
final class Storefront {
  private Storefront() {}

  static void showProduct() throws InterruptedException {
    Work.compute(1);
    Thread.sleep(100);
  }

  static void listOrders(DataSource database) throws Exception {
    try (Connection connection = database.getConnection()) {
      Database.query(connection);
    }
    Work.compute(1);
  }
}
