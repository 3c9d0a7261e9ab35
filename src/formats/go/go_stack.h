// Each form of Go's output shows a different part of a stack. A crash and a binary profile have the runtime's own
// frames and the compiler's wrappers, `debug=2` has neither, and `debug=1` lacks only those on top. Readers put every
// stack through here, so that the same goroutine has the same stack in all of them.
#pragma once

#include <span>
#include <string>

#include "formats/format.h"

namespace culprit {

// A frame as it stands in a file.
struct PrintedFrame {
  const Frame* frame = nullptr;
  ListedFrame listed;
};

struct GoStack {
  const Listing* listing = nullptr;
  GoWait wait = GoWait::unknown;  // as far as the frames show it
  Symbol name;                    // the function that the goroutine runs
  Symbol guarded_type;            // whose method asks for a lock
};

const Frame* intern_go_frame(std::string_view function, std::string_view file, std::optional<uint32_t> line,
                             const ReadContext& context);

// The runtime's own frames and the compiler's wrappers.
bool is_hidden_go_frame(const Frame& frame);

// Frames are innermost first.
GoStack make_go_stack(std::span<const PrintedFrame> printed, const Frame* created_by, const ReadContext& context);

// Sets what every thread has from what is known of a goroutine.
void describe_goroutine(const GoStack& stack, GoWait wait, Thread& thread);

// `route=/cart, tenant=eu`, from pairs in that form, without secrets.
Symbol intern_labels(std::string_view pairs, const ReadContext& context);
// The same from `{"route": "/cart", "tenant": "eu"}`.
Symbol intern_quoted_labels(std::string_view text, const ReadContext& context);

}  // namespace culprit
