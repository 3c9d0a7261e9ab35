package example.web;

import example.support.Work;

/** The page that every servlet container serves. */
final class Storefront {
  private Storefront() {}

  static void showProduct() throws InterruptedException {
    Work.compute(1);
    Thread.sleep(100);
  }
}
