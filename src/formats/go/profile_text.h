// pprof's text form, `?debug=1`. A title says what is counted; each sample has its figures and addresses, then its
// frames:
//
//   goroutine profile: total 403                 heap profile: 3: 4096 [9: 12288] @ heap/1048576
//   400 @ 0x43a0f6 0x40671b 0x66d7c5 0x46d2a1    1: 2048 [4: 8192] @ 0x66d7c5 0x46d2a1
//   # labels: {"route":"/cart"}
//   #   0x66d7c4   main.(*Cart).Add+0x84   /src/shop/cart.go:26
//
// Block and mutex profiles open with `--- contention:` and `--- mutex:`, and count in processor cycles. A heap profile
// has raw samples, to be scaled by the rate in its title. The runtime's frames on top of a stack are left out, so only
// the addresses show that a goroutine is parked, and nothing shows on what kind of channel operation.
#pragma once

#include "formats/format.h"

namespace culprit {

std::unique_ptr<LineFormat> make_profile_text_reader(const ReadContext& context);

}  // namespace culprit
