// HotSpot's attach protocol. The JVM opens the socket /tmp/.java_pidN when it gets SIGQUIT while /tmp/.attach_pidN
// exists. A request is the version `1`, a command and three arguments, each ended by a zero byte. The answer is a line
// with a status, and then the output. The JVM runs one request at a time.
#pragma once

#include <functional>
#include <string>

#include "capture/target.h"

namespace culprit {

struct AttachRequest {
  std::string command;
  std::string argument;
  std::string second_argument;
};

inline AttachRequest jcmd(std::string line) { return {"jcmd", std::move(line)}; }

// Is asked now and then, with the seconds spent so far, whether to go on waiting. It may throw.
using Patience = std::function<bool(double seconds)>;

// Has the JVM listen, unless it does already. Throws StepError, and sends no signal unless the JVM itself handles it.
void start_listener(const Target& target, const Patience& patience);

// The output. Throws StepError.
std::string ask_jvm(const Target& target, const AttachRequest& request, const Patience& patience);

// What the JVM has said, as it can stand in a message.
std::string first_words_of(std::string_view output);

}  // namespace culprit
