package example.support;

/** A Runnable that may throw, so that blocking calls sit in the application's own frames. */
public interface Task {
  void run() throws Exception;
}
