package example.web;

import example.support.Work;

/** The pages that servlet containers serve. */
final class Storefront {
  private static volatile byte[] lastPage;

  private Storefront() {}

  static void showProduct() throws InterruptedException {
    Work.compute(1);
    Thread.sleep(100);
  }

  /** Allocates enough to keep a collector at work. */
  static void showListing() throws InterruptedException {
    lastPage = new byte[192 * 1024];
    showProduct();
  }
}
