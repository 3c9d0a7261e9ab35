#pragma once

#include <functional>
#include <string>

#include "app/exploration.h"

namespace culprit {

// Serves the explorer on 127.0.0.1 until the process is ended. With port 0 the system picks one. `announce` gets the
// address once it is listening. Throws UsageError if the port cannot be had.
void serve(Exploration& exploration, uint16_t port, const std::function<void(const std::string& url)>& announce);

}  // namespace culprit
