#pragma once

#include <string>
#include <variant>
#include <vector>

#include "sim/run_record.h"

namespace ascsim {

// A run as signals that change over time. It points into the record.
struct Waveform {
  using Value = std::variant<bool, double, std::string_view>;
  struct Change {
    std::int64_t picoseconds = 0;
    Value value;
  };
  struct Signal {
    std::string name;
    std::vector<Change> changes;  // at rising times, the first at 0

    // A later value at the same moment replaces the earlier one.
    void set(std::int64_t picoseconds, Value value);
    bool ever_changes() const { return changes.size() > 1; }
  };
  enum class Group { stream, memory, engine, cube_core, vector_core };
  struct Scope {
    int device = 0;
    Group group{};
    std::string name;  // letters, digits and underscores; unique in its device
    std::vector<Signal> signals;
  };

  // The record must have been made with tracing on.
  explicit Waveform(const RunRecord& record);

  std::vector<Scope> scopes;  // by device, then by part
  std::int64_t end = 0;       // the last change
};

inline std::string device_scope(int device) { return "device" + std::to_string(device); }

}  // namespace ascsim
