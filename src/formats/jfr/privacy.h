#pragma once

#include <memory>
#include <string_view>

#include "input/random_file.h"

namespace culprit {

// Environment variables, properties, command lines and options, and the messages and descriptions that quote data.
// Agents name their fields as the JDK does, so this goes for any event.
bool is_private_field(std::string_view event_name, std::string_view field);

// A temporary copy in which those fields, and the secrets in threads' names and other texts of events, are overwritten
// with stars. A chunk that cannot be read is left out. Throws Shortage.
std::shared_ptr<const RandomFile> masked_recording(const RandomFile& file);

}  // namespace culprit
