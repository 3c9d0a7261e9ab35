// The JVM's tables of counts by class.
//
//    num     #instances         #bytes  class name (module)               jmap -histo, GC.class_histogram
//      1:         66773      116333432  [B (java.base@11.0.30)
//
//   Unreachable instances waiting for finalization                        GC.finalizer_info
//   #instances  class name
//        11078  com.example.Client
//
//   ClassLoader         Parent              CLD*     Classes   ChunkSz   BlockSz  Type      VM.classloader_stats
//   0x00007f111707af08  0x00007f111707d1e8  0x00007f118c0921a0     1     768     237  com.example.PluginLoader
#pragma once

#include "formats/format.h"

namespace culprit {

std::unique_ptr<LineFormat> make_class_counts_reader(const ReadContext& context);

}  // namespace culprit
