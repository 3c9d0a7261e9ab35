// The `-verbose:gc` XML of OpenJ9 and IBM Java 6 R2.6 and later. The JVM writes one tag to a line and never closes the
// root of a log that is in use, so it is read by lines and not as a document.
//
//   <exclusive-start id="2" timestamp="2030-08-15T11:15:45.897" intervalms="1417.925">
//   <af-start id="3" totalBytesRequested="24" ... />
//   <gc-start id="5" type="scavenge" ...>
//     <mem-info id="6" free="401784824" total="469762048" percent="85">
//   <gc-end id="8" type="scavenge" durationms="5.1" usertimems="9.0" systemtimems="0.0" ...>
//     <mem-info id="9" free="460000000" total="469762048" percent="97">
//   <exclusive-end id="12" timestamp="2030-08-15T11:15:45.902" durationms="5.290" />
#pragma once

#include "formats/format.h"

namespace culprit {

std::unique_ptr<LineFormat> make_openj9_gc_reader(const ReadContext& context);

}  // namespace culprit
