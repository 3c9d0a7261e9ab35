import java.io.FileInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;

/** Takes and holds what each line of its input asks for, such as `executors 20`, and answers when it has. */
public class Holder {
  private static final List<Object> held = new ArrayList<>();

  public static void main(String[] arguments) throws Exception {
    Scanner input = new Scanner(System.in, "UTF-8");
    System.out.println("ready");
    while (input.hasNext()) {
      String what = input.next();
      for (int count = input.nextInt(); count > 0; count--) take(what);
      System.out.println("done");
    }
    System.exit(0);
  }

  private static void take(String what) throws Exception {
    if (what.equals("executors")) {
      Executors.newFixedThreadPool(1).submit(() -> {}).get();
    } else if (what.equals("files")) {
      held.add(new FileInputStream("/dev/null"));
    } else if (what.equals("kibibytes")) {
      held.add(new byte[1024]);
    } else if (what.equals("collections")) {
      System.gc();
    } else {
      Thread thread = new Thread(Holder::rest, what.replace("#", Integer.toString(held.size())));
      held.add(thread);
      thread.start();
    }
  }

  private static void rest() {
    while (true) LockSupport.park();
  }
}
