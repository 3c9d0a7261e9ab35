package example.shop;

import example.support.Backend;
import example.support.Program;
import example.support.Task;
import example.support.Threads;
import example.support.Work;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.Socket;

/** Calls the backend with no read timeout. The backend alone decides whether that ends well. */
public final class StockClient {
  private static final int WORKERS = 8;

  public static int fetchLevel() throws IOException {
    try (Socket socket = Backend.request()) {
      int total = 0;
      byte[] buffer = new byte[512];
      for (int read = 0; read >= 0; read = socket.getInputStream().read(buffer)) {
        total += read;
      }
      return total;
    }
  }

  private static int fetchOverHttp() throws IOException {
    HttpURLConnection connection = (HttpURLConnection) Backend.uri().toURL().openConnection(Proxy.NO_PROXY);
    try (InputStream body = connection.getInputStream()) {
      return body.read();
    }
  }

  public static void main(String[] args) throws Exception {
    Task call = Program.begin(args).equals("http") ? StockClient::fetchOverHttp : StockClient::fetchLevel;
    Threads.saturate("stock-sync", WORKERS, () -> {
      Program.step();
      call.run();
      Work.compute(1);
    });
    Program.readyAfterSteps(WORKERS);
  }
}
