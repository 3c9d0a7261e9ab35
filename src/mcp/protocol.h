// The Model Context Protocol: JSON-RPC 2.0, one message to a line. From revision 2026-07-28 each request states its
// version in `_meta`. Earlier clients open with `initialize` instead, and are served too.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "app/evidence_shelf.h"
#include "render/json_parts.h"

namespace culprit {

inline constexpr size_t longest_mcp_message = size_t{1} << 20U;

// Tools run one after the other on a thread of their own, so that a call can be cancelled while it runs.
class McpServer {
 public:
  using Send = std::function<void(const std::string& line)>;

  // `send` is called from either thread, but never twice at once.
  McpServer(EvidenceShelf& shelf, bool shows_secrets, Send send);
  // Gives the calls that are still open a moment to finish, and abandons the rest.
  ~McpServer();
  McpServer(const McpServer&) = delete;
  McpServer& operator=(const McpServer&) = delete;

  void receive(std::string_view line);

 private:
  struct Call;

  void handle_request(const Json& id, const std::string& method, const Json& params);
  void queue_call(const Json& id, const Json& params, bool is_modern);
  void cancel(const Json& params);
  void run_calls(const std::stop_token& stop);
  [[nodiscard]] Json result_of(Call& call);
  [[nodiscard]] Json introduction() const;
  void send(const Json& message);

  EvidenceShelf& shelf_;
  bool shows_secrets_;
  bool is_initialised_ = false;
  Send send_;
  std::mutex send_mutex_;
  std::mutex calls_mutex_;
  std::condition_variable_any calls_changed_;
  std::deque<std::shared_ptr<Call>> calls_;  // the first is running
  std::jthread worker_;
};

}  // namespace culprit
