#include "runtime/ascendc/call.h"

#include <cstdlib>

#include "models/device.h"
#include "runtime/ascendc/flags.h"
#include "runtime/session.h"
#include "sim/stop_program.h"

namespace ascsim::ascendc {

bool Call::is_mapped_host_memory(Address begin, Address end) const {
  return Session::is_mapped_host_memory(unit.memory().gm().pointer(begin), end - begin);
}

const VectorResults& Call::vector_results() const {
  hand_over(*this, Pipe::vector, Pipe::scalar);
  if (!on_cube() && !unit.memory().gm().keeps_values())
    fault(kSkippedValue,
          "the scalar unit reads a result that --timing-only skipped; run without that option");
  return state.results;
}

void Call::mistake(std::string_view kind, std::string message, std::string remedy, Site cause,
                   Severity severity) const {
  if (unit.watcher != nullptr)
    unit.watcher->on_mistake({kind, severity, std::move(message), std::move(remedy), site, cause});
}

void Call::check_alignment(const Operand& operand) const {
  constexpr PerSpace<Bytes> kAlignments{
      {1, kBlockBytes, kBlockBytes, kFractalBytes, kFractalBytes, 64, 1, 1}};
  const Bytes alignment = kAlignments[operand.space];
  if (operand.address % alignment == 0 || operand.empty() || !has_space(unit.core().kind, operand.space))
    return;
  fault("misaligned",
        fmt::format("an operand starts at byte {} of {}, which is not a multiple of {}", operand.address,
                    name_of(operand.space), alignment),
        "make the offset, and the pitch of rows, a multiple of that many bytes");
}

void Call::called_from_host() {
  fmt::print(stderr, "{}host code called an Ascend C function; a kernel must be launched, not called\n",
             kErrorPrefix);
  std::abort();
}

}  // namespace ascsim::ascendc
