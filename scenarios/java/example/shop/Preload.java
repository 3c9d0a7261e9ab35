package example.shop;

import example.support.Program;
import example.support.Threads;
import example.support.Work;
import java.util.stream.IntStream;

/** Initialisers that wait for other threads, whose lambdas are methods of the class being initialised. */
public final class Preload {
  static final class TaxTable {
    static {
      Thread loader = new Thread(() -> Work.compute(1), "tax-loader");
      loader.start();
      try {
        loader.join();
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  static final class ShippingZones {
    static final int[] RATES = IntStream.range(0, 1000).parallel().map(zone -> rateOf(zone)).toArray();
  }

  /** Slow enough that the pool's workers always get a share of the stream. */
  private static int rateOf(int zone) {
    Work.compute(1);
    return zone;
  }

  public static void main(String[] args) throws Exception {
    boolean stream = Program.begin(args).equals("stream");
    Program.readyWhenStuck(Threads.start("bootstrap", stream ? () -> new ShippingZones() : () -> new TaxTable()));
  }
}
