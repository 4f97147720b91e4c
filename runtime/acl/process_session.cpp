#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <set>
#include <sstream>

#include "runtime/acl/runtime.h"
#include "runtime/program/kernels.h"
#include "sim/chip_loader.h"

// The session of a program that was started directly.
namespace ascsim::acl {
namespace {

constexpr int kDefaultDevices = 2;
constexpr int kMaxDevices = 16;

class FindingPrinter : public Observer {
 public:
  void on_finding(const Finding& finding) override {
    constexpr const char* severities[] = {"note", "warning", "error"};
    const std::string place = finding.locations.empty() ? "ascsim" : finding.locations.front().text();
    std::fprintf(stderr, "%s: %s: %s [%s]\n", place.c_str(), severities[static_cast<int>(finding.severity)],
                 finding.message.c_str(), finding.kind.c_str());
  }
};

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

int integer_below(int limit, const std::string& text) {
  int value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && end == text.data() + text.size() && value < limit ? value : -1;
}

int device_count() {
  const std::string wanted = variable("ASCSIM_DEVICES");
  const int installed = wanted.empty() ? kDefaultDevices : integer_below(kMaxDevices + 1, wanted);
  if (installed < 1) throw InputError("ASCSIM_DEVICES is '" + wanted + "'; it must be a number from 1 to 16");
  // The devices are alike, so renumbering changes only their count. The list ends at its first bad id.
  std::istringstream list(variable("ASCEND_RT_VISIBLE_DEVICES"));
  if (list.str().empty()) return installed;
  std::set<int> visible;
  for (std::string id; std::getline(list, id, ',') && integer_below(installed, id) >= 0;) {
    visible.insert(integer_below(installed, id));
  }
  return static_cast<int>(visible.size());
}

}  // namespace

void start_process_session() {
  try {
    const std::string chip = variable("ASCSIM_CHIP");
    SessionOptions options{
        .chip = load_chip(chip.empty() ? built_for().value_or(std::string(kDefaultChip)) : chip),
        .devices = device_count()};
    // Never destroyed: programs call the runtime from their own static destructors.
    [[maybe_unused]] static const Session* session = new Session(std::move(options), *new FindingPrinter);
  } catch (const InputError& error) {
    std::fprintf(stderr, "ascsim: %s\n", error.what());
    std::fflush(nullptr);
    std::_Exit(2);
  }
  std::atexit([] {
    if (!holds_runtime_lock()) Runtime::live().timeline.stop();
  });
}

}  // namespace ascsim::acl
