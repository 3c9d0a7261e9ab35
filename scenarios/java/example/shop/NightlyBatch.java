package example.shop;

import example.support.Program;
import example.support.Threads;
import example.support.Work;
import java.util.ArrayList;
import java.util.List;

/** The main thread joins workers that are getting on with their job. */
public final class NightlyBatch {
  private static void settleOrders() throws InterruptedException {
    while (true) {
      Work.compute(2);
      Program.step();
      Thread.sleep(25);
    }
  }

  public static void main(String[] args) throws Exception {
    Program.begin(args);
    List<Thread> workers = new ArrayList<>();
    for (int i = 1; i <= 4; i++) {
      workers.add(Threads.start("settlement-" + i, NightlyBatch::settleOrders));
    }
    Program.readyAfterSteps(20);
    for (Thread worker : workers) {
      worker.join();
    }
  }
}
