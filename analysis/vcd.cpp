#include "analysis/vcd.h"

#include <fmt/format.h>

#include <ostream>
#include <queue>

#include "analysis/display.h"

namespace ascsim {
namespace {

struct Variable {
  const Waveform::Signal* signal;
  std::string code;
  std::size_t next_change = 0;
};

// Dense codes over the printable characters: !, ", ... ~, !!, "!, ...
std::string code_of(std::size_t index) {
  constexpr std::size_t kDigits = '~' - '!' + 1;
  std::string code;
  for (++index; index > 0; index = (index - 1) / kDigits)
    code += static_cast<char>('!' + (index - 1) % kDigits);
  return code;
}

std::string value_text(bool bit) { return bit ? "1" : "0"; }
std::string value_text(double real) { return fmt::format("r{:.6g} ", real); }
// GTKWave stops reading at a space or a byte outside ASCII, but decodes octal escapes.
std::string value_text(std::string_view text) {
  std::string word = "s";
  for (const unsigned char byte : printable(text.empty() ? " " : text)) {
    if (byte > ' ' && byte <= '~' && byte != '\\') {
      word += static_cast<char>(byte);
    } else {
      word += fmt::format("\\{:03o}", byte);
    }
  }
  return word + ' ';
}

std::vector<Variable> write_declarations(std::ostream& out, const Waveform& waveform) {
  constexpr std::array kTypes{"wire 1", "real 64", "string 1"};  // in the order of Waveform::Value
  std::vector<Variable> variables;
  out << "$version ascsim $end\n$timescale 1ps $end\n";
  std::optional<int> device;
  for (const Waveform::Scope& scope : waveform.scopes) {
    if (device != scope.device) {
      out << (device ? "$upscope $end\n" : "") << "$scope module " << device_scope(scope.device) << " $end\n";
      device = scope.device;
    }
    out << "$scope module " << scope.name << " $end\n";
    for (const Waveform::Signal& signal : scope.signals) {
      variables.push_back({&signal, code_of(variables.size())});
      out << fmt::format("$var {} {} {} $end\n", kTypes.at(signal.changes.front().value.index()),
                         variables.back().code, signal.name);
    }
    out << "$upscope $end\n";
  }
  out << (device ? "$upscope $end\n" : "") << "$enddefinitions $end\n";
  return variables;
}

}  // namespace

void write_vcd(std::ostream& out, const Waveform& waveform) {
  std::vector<Variable> variables = write_declarations(out, waveform);
  using Due = std::pair<std::int64_t, std::size_t>;  // time, variable
  std::priority_queue<Due, std::vector<Due>, std::greater<>> due;
  for (std::size_t index = 0; index < variables.size(); ++index) due.emplace(0, index);
  std::int64_t now = -1;
  while (!due.empty()) {
    const auto [time, index] = due.top();
    due.pop();
    if (time != now) out << '#' << time << '\n';
    now = time;
    Variable& variable = variables[index];
    const auto& changes = variable.signal->changes;
    out << std::visit([](auto value) { return value_text(value); }, changes[variable.next_change].value)
        << variable.code << '\n';
    if (++variable.next_change < changes.size())
      due.emplace(changes[variable.next_change].picoseconds, index);
  }
  // Gives the final values a width.
  out << '#' << waveform.end + 1 << '\n';
}

}  // namespace ascsim
