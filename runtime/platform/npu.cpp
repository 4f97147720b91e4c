#include "runtime/platform/npu.h"

#include <fmt/core.h>
#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>

#include "models/outside_memory.h"
#include "runtime/program/environment.h"
#include "runtime/program/process_session.h"
#include "sim/simulation.h"
#include "sim/stop_program.h"
#include "sim/systemc.h"

namespace ascsim {
namespace {

// Stands between L2 and a target that is not ours, and holds that to its side of the protocol.
class MemoryBridge : public sc_core::sc_module {
 public:
  tlm_utils::simple_target_socket<MemoryBridge> from_l2{"from_l2"};
  tlm_utils::simple_initiator_socket<MemoryBridge> to_memory{"to_memory"};

  MemoryBridge(const sc_core::sc_module_name& name, std::uint64_t size) : sc_module(name), size_(size) {
    from_l2.register_b_transport(this, &MemoryBridge::transport);
  }

 private:
  void transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    // The device's addresses leave their first page unmapped, and so end a page beyond the size.
    const std::uint64_t address = payload.get_address() % size_;
    payload.set_address(address);
    payload.set_dmi_allowed(false);
    const sc_core::sc_time start = delay;
    std::string fault;
    try {
      to_memory->b_transport(payload, delay);
      if (delay < start) fault = "it shortened the delay; add to the delay that it is given";
      if (!payload.is_response_ok()) fault = "it answered " + payload.get_response_string();
    } catch (const std::exception& error) {
      fault = std::string("it may neither wait nor throw: ") + error.what();
    }
    // No exception can leave a kernel, which may be what is running.
    if (fault.empty()) return;
    exit_on_bad_input(fmt::format("the memory behind {} failed a {} of {} bytes at {:#x}: {}",
                                  get_parent_object()->name(), payload.is_read() ? "read" : "write",
                                  payload.get_data_length(), address, fault));
  }

  std::uint64_t size_;
};

}  // namespace

Npu::Npu(const sc_core::sc_module_name& name, const NpuOptions& options) : sc_module(name) {
  SessionOptions session = options_from_environment(options.chip, options.settings);
  memory_size_ = session.chip.hbm.size;
  Simulation::join_platform();
  // Like the session, it lasts as long as the process.
  static auto* const bridge = new MemoryBridge("bridge", memory_size_);
  bridge->to_memory.bind(memory);
  const OutsideMemory outside{bridge->from_l2,
                              [busy = options.memory_busy] { return busy ? from_sc(busy()) : Time{}; }};
  session.devices = 1;
  session.memory = &outside;
  start_process_session(std::move(session));
}

}  // namespace ascsim
