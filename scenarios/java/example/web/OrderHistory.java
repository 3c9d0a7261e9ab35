package example.web;

import example.shop.Database;
import example.support.Work;
import java.sql.Connection;
import javax.sql.DataSource;

/** A page that needs a database connection. */
final class OrderHistory {
  private final DataSource database = Database.open();

  void list() throws Exception {
    try (Connection connection = database.getConnection()) {
      Database.query(connection);
    }
    Work.compute(1);
  }
}
