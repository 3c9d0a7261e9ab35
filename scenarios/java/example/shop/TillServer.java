package example.shop;

import example.support.Program;
import example.support.Threads;
import example.support.Work;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.ThreadFactory;

/** A server with a thread for each connection, which waits there for the next command. */
public final class TillServer {
  private static void serve(Socket socket) throws IOException {
    try (BufferedReader commands =
             new BufferedReader(new InputStreamReader(socket.getInputStream(), StandardCharsets.UTF_8))) {
      while (commands.readLine() != null) {
        Work.compute(1);
      }
    }
  }

  public static void main(String[] args) throws Exception {
    int tills = Integer.parseInt(Program.begin(args));
    ServerSocket server = new ServerSocket(0, tills, InetAddress.getByName("127.0.0.1"));
    ThreadFactory handlers = Threads.named("till-connection");
    Threads.start("till-acceptor", () -> {
      while (true) {
        Socket socket = server.accept();
        handlers.newThread(Threads.unchecked(() -> serve(socket))).start();
      }
    });
    Program.listening(server.getLocalPort());
    Program.readyWhenInside(tills, "BufferedReader.readLine");
  }
}
