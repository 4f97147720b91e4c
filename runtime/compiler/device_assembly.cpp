#include "runtime/compiler/device_assembly.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "runtime/compiler/rewriter.h"

namespace ascsim::compiler {
namespace {

constexpr auto npos = std::string_view::npos;

using References = std::map<std::string_view, std::vector<std::string_view>>;

bool in_symbol(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.'; }

// Notes the symbols that an instruction or a pointer in data names.
void note_references(std::string_view line, std::vector<std::string_view>& references) {
  if (line.starts_with("\t.") && !line.starts_with("\t.quad") && !line.starts_with("\t.xword")) return;
  for (const auto* at = line.begin(); (at = std::find_if(at, line.end(), in_symbol)) != line.end();) {
    const auto* end = std::find_if_not(at, line.end(), in_symbol);
    if (end - at > 3 && *at != '.') references.emplace_back(at, end);
    at = end;
  }
}

bool reaches(const References& references, std::string_view root, std::string_view tag) {
  std::set<std::string_view> seen{root};
  for (std::vector<std::string_view> open{root}; !open.empty();) {
    const std::string_view symbol = open.back();
    open.pop_back();
    const auto defined = references.find(symbol);
    if (defined == references.end()) {
      if (symbol.find(tag) != npos) return true;
      continue;
    }
    std::ranges::copy_if(defined->second, std::back_inserter(open),
                         [&](std::string_view next) { return seen.insert(next).second; });
  }
  return false;
}

}  // namespace

std::string finish_device_assembly(std::string_view assembly, const std::vector<std::string>& list_names) {
  std::string result;
  References references;
  std::vector<std::string_view>* current = nullptr;
  bool in_constructors = false;
  for (std::size_t at = 0; at < assembly.size();) {
    const std::string_view line = assembly.substr(at, assembly.find('\n', at) - at);
    at += line.size() + 1;
    if (line.starts_with("\t.section") || line == "\t.text" || line == "\t.data" || line == "\t.bss") {
      in_constructors = line.find(".init_array") != npos || line.find(".fini_array") != npos;
      if (line.find(".debug_") != npos) current = nullptr;
    }
    if (in_constructors && (line.starts_with("\t.quad") || line.starts_with("\t.xword"))) continue;
    // A __BLOCK_LOCAL__ variable escapes -fwhole-program, but each pass must still have its own.
    if (line.starts_with("\t.globl") && at < assembly.size() &&
        assembly.substr(at).starts_with("\t.section\tascsim_block_local"))
      continue;
    result.append(line).push_back('\n');
    if (line.ends_with(':') && in_symbol(line[0]) && line[0] != '.') {
      const std::string_view label = line.substr(0, line.size() - 1);
      // The unlikely paths of a function are split off under a label of their own.
      current = &references[label.substr(0, label.ends_with(".cold") ? label.size() - 5 : npos)];
    } else if (current != nullptr && line.starts_with('\t')) {
      note_references(line, *current);
    }
  }
  result += "\t.section .data.rel.ro.local,\"aw\"\n\t.balign 8\n";
  for (const std::string& name : list_names)
    result += fmt::format("\t.globl {0}\n\t.hidden {0}\n{0}:\n", name);
  for (const auto& [symbol, unused] : references) {
    if (symbol.find(kKernelRecord) == npos) continue;
    result +=
        fmt::format("\t.quad {}\n\t.long {:d}, {:d}\n", symbol, reaches(references, symbol, "B9on_vector"),
                    reaches(references, symbol, "B7on_cube"));
  }
  return result + "\t.quad 0, 0\n\t.section .note.GNU-stack,\"\",%progbits\n";
}

}  // namespace ascsim::compiler
