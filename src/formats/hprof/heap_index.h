#pragma once

#include <fstream>
#include <string>

#include "base/hash.h"
#include "base/workspace.h"
#include "input/random_file.h"

namespace culprit {

// An index is a list of arrays, each after its size, and a checksum. `persist` methods list them for both directions.

// The index of this dump in the folder. Its name holds the format's version and a digest of the dump.
std::string index_path(const std::string& folder, const RandomFile& dump);

class IndexWriter {
 public:
  explicit IndexWriter(std::string path);

  template <class... Parts>
  void operator()(const Parts&... parts) {
    (put(parts), ...);
  }
  // Gives the file its name, or returns why not.
  std::string finish();

 private:
  void put_bytes(const void* bytes, uint64_t size);
  template <class Value>
  void put(const Value& value) {
    put_bytes(&value, sizeof value);
  }
  template <class Value>
  void put(const std::vector<Value>& values) {
    put_bytes(values.data(), values.size() * sizeof(Value));
  }
  template <class Value>
  void put(const LargeArray<Value>& values) {
    put_bytes(values.data(), values.size() * sizeof(Value));
  }
  void put(const HashMap<uint32_t, uint32_t>& map) {
    put(std::vector<std::pair<uint32_t, uint32_t>>(map.begin(), map.end()));
  }

  std::string path_;
  std::string unfinished_path_;
  std::ofstream file_;
  uint64_t checksum_ = 0;
};

// Large arrays are mapped from the file, not copied.
class IndexReader {
 public:
  explicit IndexReader(const std::string& path);

  // False for a file that is missing or damaged, and after a part that does not fit.
  [[nodiscard]] bool ok() const { return is_ok_; }

  template <class... Parts>
  void operator()(Parts&... parts) {
    (get(parts), ...);
  }

 private:
  std::span<char> next_bytes();
  template <class Value>
  void get(LargeArray<Value>& values) {
    const std::span<char> bytes = next_bytes();
    values = {std::shared_ptr<void>(mapping_, bytes.data()), bytes.size() / sizeof(Value)};
  }
  template <class Value>
  void get(std::vector<Value>& values) {
    LargeArray<Value> array;
    get(array);
    values.assign(array.all().begin(), array.all().end());
  }
  template <class Value>
  void get(Value& value) {
    LargeArray<Value> array;
    get(array);
    is_ok_ &= array.size() == 1;
    if (is_ok_) value = array[0];
  }
  void get(HashMap<uint32_t, uint32_t>& map) {
    std::vector<std::array<uint32_t, 2>> entries;
    get(entries);
    for (const auto& [key, value] : entries) map[key] = value;
  }

  std::shared_ptr<void> mapping_;
  std::span<char> rest_;
  bool is_ok_ = false;
};

}  // namespace culprit
