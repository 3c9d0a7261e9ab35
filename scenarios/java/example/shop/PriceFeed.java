package example.shop;

import example.support.Backend;
import example.support.Program;
import example.support.Threads;
import example.support.Work;
import java.io.IOException;
import java.net.Socket;

/** A subscriber on a channel where nothing is being published. */
public final class PriceFeed {
  private static void listen() throws IOException {
    try (Socket socket = Backend.request()) {
      Program.step();
      while (socket.getInputStream().read() >= 0) {
        Work.compute(1);
      }
    }
  }

  public static void main(String[] args) throws Exception {
    Program.begin(args);
    Threads.start("price-subscriber", PriceFeed::listen);
    Program.readyAfterSteps(1);
  }
}
