// The output of `jcmd PID VM.flags`, with or without `-all`, and of `GC.heap_info`.
#pragma once

#include "formats/format.h"

namespace culprit {

std::unique_ptr<LineFormat> make_vm_info_reader(const ReadContext& context);

}  // namespace culprit
