package example.shop;

import example.support.Program;
import example.support.Task;
import example.support.Threads;
import example.support.Work;
import java.util.HashMap;
import java.util.Map;

/** Waits for another thread while holding the monitor that this other thread needs. */
public final class Outbox {
  private synchronized void flush() {
    Work.compute(1);
  }

  private synchronized void close() throws InterruptedException {
    Threads.start("outbox-sender", this::flush).join();
  }

  private synchronized void commit() throws Exception {
    Threads.pool("outbox-writer", 1).submit(this::flush).get();
  }

  private synchronized void abort() {
    Runtime.getRuntime().addShutdownHook(new Thread(this::flush, "outbox-hook"));
    System.exit(1);
  }

  public static void main(String[] args) throws Exception {
    Outbox outbox = new Outbox();
    Map<String, Task> variants = new HashMap<>();
    variants.put("join", outbox::close);
    variants.put("future", outbox::commit);
    variants.put("hook", outbox::abort);
    Threads.start("admin", variants.get(Program.begin(args)));
    Program.readyWhenInside(1, "Outbox.flush");
  }
}
