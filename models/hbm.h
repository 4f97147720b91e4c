#pragma once

#include <tlm_utils/simple_target_socket.h>

#include "sim/chip.h"
#include "sim/systemc.h"

namespace ascsim {

// Device memory's timing: one first-come, first-served queue. A TLM-2.0 base-protocol target that
// annotates its delay and leaves the data alone.
class Hbm : public sc_core::sc_module {
 public:
  tlm_utils::simple_target_socket<Hbm> socket{"socket"};

  Hbm(const sc_core::sc_module_name& name, const HbmConfig& config);

  Time busy() const { return busy_; }

 private:
  void transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);

  HbmConfig config_;
  double read_fs_per_byte_, write_fs_per_byte_;
  Time free_at_{}, busy_{};
};

}  // namespace ascsim
