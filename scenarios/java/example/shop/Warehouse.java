package example.shop;

import example.support.Program;
import example.support.Rendezvous;
import example.support.Threads;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Two ReentrantLocks, taken in opposite orders. */
public final class Warehouse {
  private final Lock shelves = new ReentrantLock();
  private final Lock dock = new ReentrantLock();
  private final Rendezvous race = new Rendezvous();

  private void ship() {
    shelves.lock();
    try {
      race.meet();
      dock.lock();
      dock.unlock();
    } finally {
      shelves.unlock();
    }
  }

  private void restock() {
    dock.lock();
    try {
      race.meet();
      shelves.lock();
      shelves.unlock();
    } finally {
      dock.unlock();
    }
  }

  public static void main(String[] args) throws Exception {
    Program.begin(args);
    Warehouse warehouse = new Warehouse();
    Program.readyWhenStuck(Threads.start("outbound", warehouse::ship), Threads.start("inbound", warehouse::restock));
  }
}
