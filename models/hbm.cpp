#include "models/hbm.h"

namespace ascsim {

Hbm::Hbm(const sc_core::sc_module_name& name, const HbmConfig& config)
    : sc_module(name),
      config_(config),
      read_fs_per_byte_(1e15 / config.bandwidth),
      write_fs_per_byte_(read_fs_per_byte_ * config.write_cost) {
  socket.register_b_transport(this, &Hbm::transport);
}

void Hbm::transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  const Time now = sc_now();
  const auto bytes = static_cast<double>(std::max<Bytes>(payload.get_data_length(), config_.min_burst));
  const Time service{
      static_cast<std::int64_t>(bytes * (payload.is_read() ? read_fs_per_byte_ : write_fs_per_byte_))};
  // A chunk announces its requests slightly ahead of their time. Queueing them from now keeps the gaps
  // before them usable by others, while no request ends before its own time.
  free_at_ = std::max(free_at_, now) + service;
  busy_ += service;
  const Time served = std::max(free_at_ - now, from_sc(delay) + service);
  delay = to_sc(payload.is_read() ? served + config_.latency : served);
  payload.set_response_status(tlm::TLM_OK_RESPONSE);
}

}  // namespace ascsim
