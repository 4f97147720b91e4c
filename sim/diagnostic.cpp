#include "sim/diagnostic.h"

#include <fmt/core.h>

#include "sim/text.h"

namespace ascsim {

std::string diagnostic(const Finding& finding) {
  const auto place = [](const Location& location) { return printable(location.text()) + ": "; };
  std::string text = finding.locations.empty() ? "" : place(finding.locations.front());
  text += fmt::format("{}: {} [{}]\n", name_of(finding.severity), printable(finding.message), finding.kind);
  for (std::size_t index = 1; index < finding.locations.size(); ++index) {
    text += place(finding.locations[index]) + "note: also involved\n";
  }
  return text;
}

std::string estimate_note(const Chip& chip) {
  return "No timing of the " + chip.name + " is published, so these times are estimates.";
}

}  // namespace ascsim
