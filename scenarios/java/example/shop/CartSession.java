package example.shop;

import example.support.Program;
import example.support.Threads;
import example.support.Work;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.TimeUnit;

/** Each session has a Timer of its own; closing the session forgets to cancel it. */
public final class CartSession {
  private final Timer expiry = new Timer();

  private CartSession() {
    TimerTask expire = new TimerTask() {
      @Override
      public void run() {
        Work.compute(1);
      }
    };
    expiry.schedule(expire, TimeUnit.MINUTES.toMillis(30));
  }

  public static void main(String[] args) throws Exception {
    boolean fixed = Program.begin(args).equals("fixed");
    Threads.every(20, "session-manager", () -> {
      CartSession session = new CartSession();
      Thread.sleep(80);
      if (fixed) {
        session.expiry.cancel();
      }
    });
    Program.readyAfterSteps(20);
  }
}
