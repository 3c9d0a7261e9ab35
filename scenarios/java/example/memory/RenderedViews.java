package example.memory;

import example.support.Program;
import java.util.ArrayDeque;
import java.util.Deque;

/** Heaps that rise and are healthy. */
public final class RenderedViews {
  private static final int PAGE_KB = 4;
  private static final int CAPACITY = 32 * 1024 / PAGE_KB;
  private static final Deque<CachedPage> pages = new ArrayDeque<>();

  private static final class CachedPage { final byte[] html = new byte[PAGE_KB * 1024]; }

  /** Fills the cache in about three seconds, then replaces the oldest pages. */
  private static void cacheAndEvict() {
    for (int i = 0; i < 32; i++) {
      pages.add(new CachedPage());
      if (pages.size() > CAPACITY) {
        pages.remove();
      }
    }
  }

  /** Fills the cache ever more slowly, as misses get rarer, and evicts nothing. */
  private static void warmUp() {
    for (int misses = (CAPACITY - pages.size()) / 80; misses > 0; misses--) {
      pages.add(new CachedPage());
    }
  }

  public static void main(String[] args) throws Exception {
    String variant = Program.begin(args);
    if (variant.equals("warm-up")) {
      Traffic.serve(30, RenderedViews::warmUp);
    } else {
      Traffic.openSessions();
      Traffic.serve(10, variant.equals("bounded") ? RenderedViews::cacheAndEvict : () -> {});
    }
    Traffic.readyAfterOneSecond();
  }
}
