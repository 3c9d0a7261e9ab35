package example.quotes;

import example.shop.Ledger;
import example.support.Program;

/** A monitor deadlock between virtual threads, which the JVM's detector does not see. */
public final class VirtualLedger {
  public static void main(String[] args) throws Exception {
    Program.begin(args);
    Ledger ledger = new Ledger();
    Program.readyWhenStuck(Thread.ofVirtual().name("payments").start(ledger::charge),
        Thread.ofVirtual().name("refunds").start(ledger::refund));
  }
}
