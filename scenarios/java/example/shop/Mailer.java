package example.shop;

import example.support.Program;
import example.support.Threads;
import example.support.Work;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** Consumers that run for ever as an executor's tasks and wait on an empty work queue. */
public final class Mailer {
  private static final int CONSUMERS = 12;

  private final BlockingQueue<String> messages = new LinkedBlockingQueue<>();

  private void consume() throws InterruptedException {
    while (true) {
      Work.compute(messages.take().length());
    }
  }

  public static void main(String[] args) throws Exception {
    Program.begin(args);
    Threads.saturate("mail-consumer", CONSUMERS, new Mailer()::consume);
    Program.readyWhenInside(CONSUMERS, "LinkedBlockingQueue.take");
  }
}
