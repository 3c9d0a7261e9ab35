package example.memory;

import example.support.Program;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** Tracks shipments in a static map, beside a bounded cache of their labels. */
public final class Shipments {
  private static final int SHIPMENTS_PER_MB = 1024;
  private static final int LABEL_KB = 4;
  private static final int CACHED_LABELS = 12 * 1024 / LABEL_KB;

  private static final Map<Long, Shipment> inTransit = new HashMap<>();
  private static final Map<Long, Label> labelCache = new LinkedHashMap<Long, Label>() {
    @Override
    protected boolean removeEldestEntry(Map.Entry<Long, Label> eldest) {
      return size() > CACHED_LABELS;
    }
  };
  private static long lastId;

  private static final class Shipment { final byte[] manifest = new byte[928]; }

  private static final class Label { final byte[] image = new byte[LABEL_KB * 1024]; }

  private static void ship(boolean delivered) {
    Long id = ++lastId;
    inTransit.put(id, new Shipment());
    labelCache.put(id, new Label());
    if (delivered) {
      inTransit.remove(id);
    }
  }

  /** One request's shipments. The limit keeps a slow recording from running out of memory. */
  private static void shipBatch(boolean delivered) {
    for (int i = 0; i < 56 && inTransit.size() < 60 * SHIPMENTS_PER_MB; i++) {
      ship(delivered);
    }
  }

  /** Lets go of the cache once the heap is dumped, so that there is room to print the error. */
  private static void exhaustHeap() {
    try {
      while (true) {
        ship(false);
      }
    } finally {
      labelCache.clear();
    }
  }

  public static void main(String[] args) throws Exception {
    String variant = Program.begin(args);
    while (labelCache.size() < CACHED_LABELS) {
      ship(true);
    }
    if (variant.equals("fatal")) {
      Program.ready();
      exhaustHeap();
    }
    boolean delivered = variant.equals("delivered");
    Traffic.openSessions(); // each collection of the old generation shows how much is alive
    Traffic.serve(10, () -> shipBatch(delivered));
    Traffic.readyAfterOneSecond();
  }
}
