package example.web;

import example.support.Program;
import example.support.Threads;
import example.support.Work;
import io.netty.channel.nio.NioEventLoopGroup;

/** Makes an event-loop group for each delivery and never shuts it down. */
public final class Webhooks {
  private static void deliver() throws InterruptedException {
    new NioEventLoopGroup(1).submit(() -> Work.compute(1)).sync();
  }

  public static void main(String[] args) throws Exception {
    Program.begin(args);
    Threads.every(150, "webhook-dispatcher", Webhooks::deliver);
    Program.readyAfterSteps(15);
  }
}
