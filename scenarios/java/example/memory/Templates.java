package example.memory;

import example.support.Program;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;

/** Compiles a template for each request, in a loader of its own. Arguments: the variant and templates a request. */
public final class Templates {
  private static final List<Object> retained = new ArrayList<>();

  private static final class TemplateLoader extends ClassLoader {
    Class<?> compile(byte[] code) {
      return defineClass(null, code, 0, code.length);
    }
  }

  public static void main(String[] args) throws Exception {
    String variant = Program.begin(args);
    int perRequest = Integer.parseInt(args[1]);
    // Any class will do as the compiled template.
    byte[] code = Files.readAllBytes(Paths.get(Templates.class.getResource("Rows.class").toURI()));
    if (variant.equals("beside-data")) {
      retained.add(Rows.megabytes(85));
    }
    Traffic.serve(10, () -> {
      for (int i = 0; i < perRequest; i++) {
        Class<?> template = new TemplateLoader().compile(code);
        if (variant.equals("retained")) {
          retained.add(template);
        }
      }
    });
    Traffic.readyAfterOneSecond();
  }
}
