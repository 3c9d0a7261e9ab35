package example.shop;

import example.support.Program;
import example.support.Rendezvous;
import example.support.Threads;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** A cycle through the read side of a lock. Readers own nothing, so the JVM reports no deadlock. */
public final class Catalog {
  private final ReadWriteLock products = new ReentrantReadWriteLock();
  private final Rendezvous race = new Rendezvous();
  private int hits;

  private void search() {
    products.readLock().lock();
    try {
      race.meet();
      synchronized (this) {
        hits++;
      }
    } finally {
      products.readLock().unlock();
    }
  }

  private synchronized void reload() {
    race.meet();
    products.writeLock().lock();
    hits = 0;
    products.writeLock().unlock();
  }

  public static void main(String[] args) throws Exception {
    Program.begin(args);
    Catalog catalog = new Catalog();
    Program.readyWhenStuck(Threads.start("search", catalog::search), Threads.start("reloader", catalog::reload));
  }
}
