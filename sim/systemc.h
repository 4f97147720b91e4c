#pragma once

#include <systemc>

#include "sim/units.h"

// Glue between our time and SystemC's, whose resolution Simulation sets to one femtosecond.
namespace ascsim {

inline sc_core::sc_time to_sc(Time time) {
  // sc_time::from_value is a call into the library, too slow for every request.
  static_assert(std::is_standard_layout_v<sc_core::sc_time> && sizeof(sc_core::sc_time) == sizeof(Time));
  sc_core::sc_time converted;
  reinterpret_cast<sc_dt::uint64&>(converted) = time.count();
  return converted;
}
inline Time from_sc(const sc_core::sc_time& time) { return Time{static_cast<std::int64_t>(time.value())}; }
inline Time sc_now() { return from_sc(sc_core::sc_get_curr_simcontext()->time_stamp()); }

// An event keeps only its earliest pending notification. A time already past means the next delta cycle.
inline void notify_at(sc_core::sc_event& event, Time time) {
  event.notify(to_sc(std::max(time - sc_now(), Time{})));
}

}  // namespace ascsim
