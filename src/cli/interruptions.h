#pragma once

#include <csignal>
#include <initializer_list>

namespace culprit {

// The first signal goes to the handler, which asks the work to end. A second one ends culprit.
inline void handle_interruptions(void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

}  // namespace culprit
