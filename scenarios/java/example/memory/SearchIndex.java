package example.memory;

import example.support.Program;
import example.support.Threads;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * A live set of constant size. The heap and collector that it is given decide whether it is healthy. Arguments: the
 * variant, the live set in MB, and MB a second of young garbage and of replaced pages.
 */
public final class SearchIndex {
  private static final Random random = new Random(1);
  private static List<Map<Integer, byte[]>> index;

  private static void update(int mbPerSecond) {
    for (int i = 0; i < mbPerSecond * Rows.PAGES_PER_MB / Traffic.REQUESTS_PER_SECOND; i++) {
      index.set(random.nextInt(index.size()), Rows.page());
    }
  }

  /** Each array is just over half of a 1 MB region. G1 cannot free an array of references before it has marked. */
  private static void collectHits() {
    for (int i = 0; i < 8; i++) {
      Traffic.discard(new Object[135_000]);
    }
  }

  private static void releaseMemory() {
    System.gc();
  }

  public static void main(String[] args) throws Exception {
    String variant = Program.begin(args);
    index = Rows.megabytes(Integer.parseInt(args[1]));
    int updates = Integer.parseInt(args[3]);
    Traffic.serve(Integer.parseInt(args[2]), () -> update(updates));
    if (variant.equals("large-results")) {
      Threads.every(10, "searcher", SearchIndex::collectHits);
    } else if (variant.equals("sessions")) {
      Traffic.openSessions();
    } else if (variant.equals("tidy-often")) {
      Threads.every(100, "housekeeper", SearchIndex::releaseMemory);
    } else if (variant.equals("tidy-rarely")) {
      Threads.every(6000, "housekeeper", SearchIndex::releaseMemory);
    }
    Traffic.readyAfterOneSecond();
  }
}
