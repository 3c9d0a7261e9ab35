package example.shop;

import example.support.Program;
import example.support.Rendezvous;
import example.support.Threads;
import example.support.Work;

/** Two monitors, taken in opposite orders or in one. */
public final class Ledger {
  private static final class Accounts {}

  private static final class Journal {}

  private final Accounts accounts = new Accounts();
  private final Journal journal = new Journal();
  private final Rendezvous race = new Rendezvous();

  public void charge() {
    synchronized (accounts) {
      race.meet();
      synchronized (journal) {
        Work.compute(1);
      }
    }
  }

  public void refund() {
    synchronized (journal) {
      race.meet();
      synchronized (accounts) {
        Work.compute(1);
      }
    }
  }

  private void printStatement() {
    synchronized (accounts) {
      Work.compute(1);
    }
  }

  private void post() throws InterruptedException {
    synchronized (accounts) {
      synchronized (journal) {
        Work.compute(1);
        Thread.sleep(5);
      }
    }
  }

  public static void main(String[] args) throws Exception {
    Ledger ledger = new Ledger();
    if (Program.begin(args).equals("ordered")) {
      Threads.saturate("posting", 4, () -> {
        ledger.post();
        Thread.sleep(10);
      });
      Program.readyAfterSteps(20);
      return;
    }
    Threads.start("payments", ledger::charge);
    Threads.start("refunds", ledger::refund);
    while (!ledger.race.hasMet()) {
      Thread.sleep(10);
    }
    Threads.saturate("statement", 3, ledger::printStatement);
    Program.readyWhenInside(3, "Ledger.printStatement");
  }
}
