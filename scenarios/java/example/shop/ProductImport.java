package example.shop;

import example.support.Program;
import example.support.Threads;
import example.support.Work;
import java.util.Collections;
import java.util.concurrent.ExecutorService;
import java.util.regex.Pattern;

/** One worker of a pool gets input on which it never finishes. */
public final class ProductImport {
  private static final Pattern PRICE_COLUMN = Pattern.compile("^(.*?,){20}EUR");

  private static final class Category { Category parent; }

  private static Category findRoot(Category category) {
    while (category.parent != null) {
      category = category.parent;
    }
    return category;
  }

  private static boolean validateRow(String row) {
    return PRICE_COLUMN.matcher(row).find();
  }

  private static void importCyclicCategories() {
    Category shoes = new Category();
    shoes.parent = new Category();
    shoes.parent.parent = shoes;
    findRoot(shoes);
  }

  private static void importRowWithoutPrice() {
    validateRow(String.join(",", Collections.nCopies(80, "x")));
  }

  public static void main(String[] args) throws Exception {
    boolean regex = Program.begin(args).equals("regex");
    ExecutorService pool = Threads.pool("import-worker", 4);
    pool.execute(regex ? ProductImport::importRowWithoutPrice : ProductImport::importCyclicCategories);
    Threads.every(100, "import-poller", () -> pool.execute(() -> Work.compute(1)));
    Program.readyAfterSteps(5);
  }
}
