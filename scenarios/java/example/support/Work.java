package example.support;

/** CPU work. Healthy tasks do a little, as real ones do, so that progress shows even in top's 10 ms ticks. */
public final class Work {
  private static volatile long sink = 1;

  private Work() {}

  /** Takes about half a millisecond a unit. */
  public static void compute(int units) {
    long state = sink;
    for (long i = 0; i < units * 250_000L; i++) {
      state ^= state << 13;
      state ^= state >>> 7;
      state ^= state << 17;
    }
    sink = state;
  }
}
