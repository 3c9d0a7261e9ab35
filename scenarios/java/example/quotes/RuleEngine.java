package example.quotes;

import example.shop.StockClient;
import example.support.Task;
import java.io.IOException;

/** A native library that calls back into Java, where the callback blocks. */
final class RuleEngine {
  private RuleEngine() {}

  static Task load() {
    System.loadLibrary("rule_engine");
    return RuleEngine::evaluate;
  }

  private static native void evaluate();

  private static void resolveFact() throws IOException {
    StockClient.fetchLevel();
  }
}
