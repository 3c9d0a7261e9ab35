package example.memory;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Data of a known size, made of small objects, so that a collector takes real time to trace it. */
final class Rows {
  /** A page takes about 8 KB with compressed pointers. */
  static final int PAGES_PER_MB = 127;

  private Rows() {}

  static Map<Integer, byte[]> page() {
    Map<Integer, byte[]> page = new HashMap<>();
    for (int row = 0; row < 64; row++) {
      page.put(row, new byte[72]);
    }
    return page;
  }

  static List<Map<Integer, byte[]>> pages(int count) {
    List<Map<Integer, byte[]>> pages = new ArrayList<>(count);
    while (pages.size() < count) {
      pages.add(page());
    }
    return pages;
  }

  static List<Map<Integer, byte[]>> megabytes(int size) {
    return pages(size * PAGES_PER_MB);
  }
}
