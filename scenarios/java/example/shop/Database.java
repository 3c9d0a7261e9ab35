package example.shop;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;

/** A small HikariCP pool over an in-memory H2 database. */
public final class Database {
  public static final int CONNECTIONS = 4;

  private Database() {}

  public static DataSource open() {
    HikariConfig config = new HikariConfig();
    config.setJdbcUrl("jdbc:h2:mem:shop");
    config.setMaximumPoolSize(CONNECTIONS);
    // Longer than the program lives, so that no waiter gives up between dumps.
    config.setConnectionTimeout(TimeUnit.MINUTES.toMillis(5));
    return new HikariDataSource(config);
  }

  public static void query(Connection connection) throws SQLException, InterruptedException {
    try (Statement statement = connection.createStatement()) {
      statement.execute("SELECT 1");
    }
    // The round trip that a database on another host would take.
    Thread.sleep(20);
  }
}
