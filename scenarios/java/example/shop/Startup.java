package example.shop;

import example.support.Program;
import example.support.Rendezvous;
import example.support.Threads;
import example.support.Work;

/** Class initialisers that need each other. One thread gets through them; two threads do not. */
public final class Startup {
  private static final Rendezvous race = new Rendezvous();
  private static volatile boolean racing = true;

  private static void overlap() {
    if (racing) {
      race.meet();
    }
  }

  static final class Currencies {
    static {
      overlap();
      Regions.load();
    }

    static void load() {}
  }

  static final class Regions {
    static {
      overlap();
      Currencies.load();
    }

    static void load() {}
  }

  static class Discount {
    static final Discount NONE;

    static {
      overlap();
      // The other thread marks the subclass as its own before it waits here, and runs no code to say so.
      awaitSubclassClaim();
      NONE = new NoDiscount();
    }

    static void load() {}
  }

  static final class NoDiscount extends Discount {}

  private static void awaitSubclassClaim() {
    if (racing) {
      Threads.unchecked(() -> Thread.sleep(500)).run();
    }
  }

  private static void priceWithoutDiscount() {
    overlap();
    new NoDiscount();
  }

  private static void loadAll() {
    Currencies.load();
    Regions.load();
    Discount.load();
    priceWithoutDiscount();
  }

  public static void main(String[] args) throws Exception {
    String variant = Program.begin(args);
    if (variant.equals("ordered")) {
      racing = false;
      loadAll();
      Threads.saturate("pricing", 4, () -> {
        loadAll();
        Work.compute(1);
        Thread.sleep(50);
      });
      Program.readyAfterSteps(8);
    } else if (variant.equals("subclass")) {
      Thread campaigns = Threads.start("campaigns", () -> Discount.load());
      Threads.start("pricing", Startup::priceWithoutDiscount);
      Program.readyWhen(() -> race.hasMet() && isInsideInitialiser(campaigns));
    } else {
      Threads.start("billing", () -> Currencies.load());
      Threads.start("shipping", () -> Regions.load());
      Program.readyWhen(race::hasMet);
    }
  }

  private static boolean isInsideInitialiser(Thread thread) {
    return thread.getStackTrace()[0].getMethodName().equals("<clinit>");
  }
}
