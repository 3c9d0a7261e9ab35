#include "cli/mcp_command.h"

#include <unistd.h>

#include <cstdio>

#include "cli/output.h"
#include "mcp/protocol.h"

namespace culprit {

ExitStatus run_mcp(const Options& options, const ReadSettings& settings) {
  EvidenceShelf shelf(options.paths.empty() ? std::vector<std::string>{"."} : options.paths, settings);
  if (isatty(STDIN_FILENO) != 0)
    tell("this is a server for an assistant to start, and waits for its messages; Ctrl-D ends it");
  McpServer server(shelf, options.tables.shows_secrets, [](const std::string& line) {
    std::fwrite(line.data(), 1, line.size(), stdout);
    std::fflush(stdout);
  });
  // Of a line that is too long, only enough is kept to show that.
  std::string line;
  for (int c = std::getchar(); c != EOF; c = std::getchar()) {
    if (c == '\n') {
      server.receive(std::exchange(line, {}));
    } else if (line.size() <= longest_mcp_message) {
      line += static_cast<char>(c);
    }
  }
  server.receive(line);
  return ExitStatus::analysed;
}

}  // namespace culprit
