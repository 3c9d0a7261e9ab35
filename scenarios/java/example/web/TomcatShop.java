package example.web;

import example.shop.ExchangeRates;
import example.shop.StockClient;
import example.support.Program;
import example.support.Task;
import example.support.Threads;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;

/** Embedded Tomcat. Arguments: the page to serve, and the number of requests to wait for. */
public final class TomcatShop extends HttpServlet {
  private final Task page;

  private TomcatShop(Task page) {
    this.page = page;
  }

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
    Program.step();
    Threads.unchecked(page).run();
    response.getWriter().println("ok");
  }

  private static Task page(String name) {
    switch (name) {
      case "product":
        return Storefront::showProduct;
      case "listing":
        return Storefront::showListing;
      case "orders":
        return new OrderHistory()::list;
      case "rates":
        return new ExchangeRates()::refreshThrottled;
      case "stock":
        return StockClient::fetchLevel;
      default:
        throw new IllegalArgumentException(name);
    }
  }

  public static void main(String[] args) throws Exception {
    Task page = page(Program.begin(args));
    Tomcat tomcat = new Tomcat();
    tomcat.setPort(0);
    tomcat.getConnector().setProperty("address", "127.0.0.1");
    Context context = tomcat.addContext("", null);
    Tomcat.addServlet(context, "shop", new TomcatShop(page)).addMapping("/");
    tomcat.start();
    Program.listening(tomcat.getConnector().getLocalPort());
    Program.readyAfterSteps(Integer.parseInt(args[1]));
    tomcat.getServer().await();
  }
}
