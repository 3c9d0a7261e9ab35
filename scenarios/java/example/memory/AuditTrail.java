package example.memory;

import example.support.Program;

/** Keeps an event for everything that ever happened. */
public final class AuditTrail {
  private static final int MB = 1024 * 1024;

  private final int eventBytes;
  private AuditEvent latest;
  private int events;

  private static final class AuditEvent {
    static final int BYTES_WITHOUT_DETAIL = 48;

    final long time = System.nanoTime();
    final byte[] detail;
    final AuditEvent previous;

    AuditEvent(int bytes, AuditEvent previous) {
      this.detail = new byte[bytes - BYTES_WITHOUT_DETAIL];
      this.previous = previous;
    }
  }

  /** The smaller the events, the longer a collection takes to trace them. */
  private AuditTrail(int eventBytes) {
    this.eventBytes = eventBytes;
  }

  /** Adds one request's events. The limit keeps a slow recording from running out of memory. */
  private void append(int mbPerSecond, int limitMb) {
    for (int i = 0; i < mbPerSecond * MB / eventBytes / Traffic.REQUESTS_PER_SECOND && !holds(limitMb); i++) {
      latest = new AuditEvent(eventBytes, latest);
      events++;
    }
  }

  private boolean holds(int megabytes) {
    return events >= megabytes * MB / eventBytes;
  }

  /** The trail is local, so that there is room to print the error once it has left this frame. */
  private static void exhaustHeap() throws InterruptedException {
    AuditTrail trail = new AuditTrail(128);
    while (true) {
      trail.append(16, 1024);
      Traffic.discard(256);
      Thread.sleep(1000 / Traffic.REQUESTS_PER_SECOND);
    }
  }

  public static void main(String[] args) throws Exception {
    String variant = Program.begin(args);
    if (variant.equals("fatal")) {
      Program.ready();
      exhaustHeap();
    } else if (variant.equals("fast")) {
      AuditTrail trail = new AuditTrail(128);
      // Fills the old generation of a 64 MB heap, then eats into what is left.
      Traffic.serve(1000, () -> trail.append(trail.holds(52) ? 4 : 18, 57));
    } else {
      AuditTrail trail = new AuditTrail(1024);
      Traffic.openSessions();
      Traffic.serve(10, () -> trail.append(7, 78));
    }
    Traffic.readyAfterOneSecond();
  }
}
