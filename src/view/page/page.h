// What the HTML page draws of one process, beyond its tables. web/src/page.ts has the same shapes, with their meanings.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/origin.h"
#include "view/table.h"

namespace culprit {

struct Trace {
  std::string name;
  bool is_spikes = false;
  std::vector<double> x;
  std::vector<double> y;
};

struct Lane {
  std::string_view key;
  std::string title;
  Unit unit = Unit::count;
  std::vector<Trace> traces;
};

struct Timeline {
  bool is_ordinal = false;
  std::optional<double> epoch;
  double from = 0;
  double to = 0;
  std::vector<Lane> lanes;
  std::vector<std::pair<double, std::string>> dumps;
};

struct FrameList {
  std::vector<std::string> texts;
  std::vector<uint8_t> is_own;
};

struct Flame {
  std::string_view key;
  std::string title;
  Unit unit = Unit::count;
  double total = 0;
  FrameList frames;
  std::vector<uint32_t> depths;
  std::vector<uint32_t> frame_indexes;
  std::vector<double> values;
};

struct WaitPicture {
  struct Node {
    std::string label;
    std::string detail;
    std::string_view tone;
    size_t count = 1;
  };
  struct Edge {
    size_t from = 0;
    size_t to = 0;
    std::string label;
    bool is_inferred = false;
    bool is_on_cycle = false;
  };
  std::vector<Node> nodes;
  std::vector<Edge> edges;
  size_t omitted_nodes = 0;
};

struct ThreadsPage {
  struct Group {
    size_t count = 0;
    std::string pattern;
    std::vector<std::string> names;
    size_t stack = 0;
    std::vector<int> history;
  };
  std::string_view noun;
  std::vector<std::pair<std::string, Symbol>> dumps;                      // label and path
  std::vector<std::pair<std::string_view, std::string_view>> activities;  // text and tone
  FrameList frames;
  std::vector<std::vector<uint32_t>> stacks;
  std::vector<Group> groups;
  size_t omitted_threads = 0;
  Flame flame;
  WaitPicture waits;
  std::vector<Table> tables;
};

struct CollectionsPage {
  struct Bucket {
    std::string label;
    size_t count = 0;
    double seconds = 0;
  };
  std::vector<Bucket> distribution;
  std::vector<Table> tables;
};

struct HeapNode {
  std::string name;
  std::string detail;
  std::string address;  // empty for many small objects
  uint64_t bytes = 0;
  double share = 0;
  bool has_children = false;
  std::vector<HeapNode> children;
};

struct HeapPage {
  struct Suspect {
    std::string title;
    uint64_t bytes = 0;
    double share = 0;
    std::vector<HeapNode> steps;
  };
  HeapNode treemap;
  std::vector<Suspect> suspects;
  std::vector<Table> tables;
};

struct RecordingPage {
  std::vector<Flame> flames;
  std::vector<Table> tables;
};

// What stands around a citation. It is restated from the model, because the file's own lines can hold secrets.
struct Excerpt {
  Quote quote;
  std::vector<std::pair<uint32_t, std::string>> lines;
  std::optional<size_t> cited;
  std::optional<double> x;  // on the timeline
};

struct ProcessPage {
  std::optional<Timeline> timeline;
  std::optional<ThreadsPage> threads;
  std::optional<CollectionsPage> collections;
  std::optional<HeapPage> heap;
  std::optional<RecordingPage> recording;
  std::vector<Excerpt> excerpts;
};

}  // namespace culprit
