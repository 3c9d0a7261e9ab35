package example.support;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;

/** The HTTP service that the runner provides on loopback. The catalogue says how fast it answers, if at all. */
public final class Backend {
  private Backend() {}

  public static URI uri() {
    return URI.create("http://127.0.0.1:" + Integer.getInteger("backend.port") + "/");
  }

  /** Sends a request and leaves reading the answer to the caller. */
  public static Socket request() throws IOException {
    Socket socket = new Socket(Proxy.NO_PROXY);
    socket.connect(new InetSocketAddress(uri().getHost(), uri().getPort()));
    socket.getOutputStream().write("GET / HTTP/1.0\r\n\r\n".getBytes(StandardCharsets.US_ASCII));
    return socket;
  }
}
