#include "sim/simulation.h"

#include <cassert>

#include "sim/systemc.h"

// SystemC's library refers to this, although our programs have their own main.
extern "C" int sc_main(int /*argc*/, char** /*argv*/) { return 1; }

namespace ascsim {
namespace {

bool alive = false;
// Where the current run returns to the host, which may then act.
Time run_limit;

void run(Time limit, sc_core::sc_starvation_policy policy) {
  run_limit = std::clamp(limit, sc_now(), Simulation::kEnd);
  if (run_limit > sc_now()) sc_core::sc_start(to_sc(run_limit - sc_now()), policy);
  // sc_start stops short of the events due exactly at its limit.
  while (sc_now() == run_limit && sc_core::sc_pending_activity_at_current_time()) {
    sc_core::sc_start(sc_core::SC_ZERO_TIME);
  }
}

}  // namespace

Simulation::Simulation() {
  assert(!alive && "one simulation at a time");
  alive = true;
  context_ = std::make_unique<sc_core::sc_simcontext>();
  sc_core::sc_curr_simcontext = sc_core::sc_default_global_context = context_.get();
  sc_core::sc_set_time_resolution(1, sc_core::SC_FS);
  // Both would land on the standard output of the user's program.
  sc_core::sc_report_handler::set_actions(sc_core::SC_INFO, sc_core::SC_DO_NOTHING);
  sc_core::sc_report_handler::set_actions(sc_core::SC_WARNING, sc_core::SC_DO_NOTHING);
}

Simulation::~Simulation() {
  alive = false;
  context_.reset();
  sc_core::sc_curr_simcontext = sc_core::sc_default_global_context = nullptr;
}

void Simulation::run_to(Time time) { run(time, sc_core::SC_RUN_TO_TIME); }

void Simulation::run_while_busy(Time limit) { run(limit, sc_core::SC_EXIT_ON_STARVATION); }

bool Simulation::idle() const { return !sc_core::sc_pending_activity(context_.get()); }

Time Simulation::now() { return sc_now(); }

void Simulation::pause() {
  run_limit = sc_now();
  sc_core::sc_pause();
}

Time Simulation::next_event() {
  // With nothing pending SystemC answers its largest time, which ours cannot hold.
  const sc_dt::uint64 until_limit = (run_limit - sc_now()).count();
  return sc_now() + Time{std::min(until_limit, sc_core::sc_time_to_pending_activity().value())};
}

}  // namespace ascsim
