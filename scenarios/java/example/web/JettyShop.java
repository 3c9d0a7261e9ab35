package example.web;

import example.support.Program;
import example.support.Threads;
import java.io.IOException;
import java.net.InetSocketAddress;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.handler.AbstractHandler;

/** Embedded Jetty. The argument is the number of requests to wait for. */
public final class JettyShop extends AbstractHandler {
  @Override
  public void handle(String target, Request base, HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    Program.step();
    Threads.unchecked(Storefront::showProduct).run();
    response.getWriter().println("ok");
    base.setHandled(true);
  }

  public static void main(String[] args) throws Exception {
    int requests = Integer.parseInt(Program.begin(args));
    Server server = new Server(new InetSocketAddress("127.0.0.1", 0));
    server.setHandler(new JettyShop());
    server.start();
    Program.listening(server.getURI().getPort());
    Program.readyAfterSteps(requests);
    server.join();
  }
}
