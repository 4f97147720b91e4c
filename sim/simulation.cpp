#include "sim/simulation.h"

#include <cassert>
#include <thread>

#include "sim/input_error.h"
#include "sim/systemc.h"

// SystemC's library refers to this, although our programs have their own main.
extern "C" int sc_main(int /*argc*/, char** /*argv*/) { return 1; }

namespace ascsim {
namespace {

bool alive = false;
// Where the current run returns to the host, which may then act.
Time run_limit;

struct Platform {
  std::thread::id thread = std::this_thread::get_id();
  sc_core::sc_event paused{"paused"};
  bool host_waits = false;
};
Platform* platform = nullptr;

// Lets the platform's own sc_start do the running.
void wait_for_limit() {
  if (sc_core::sc_get_current_process_handle().proc_kind() != sc_core::SC_THREAD_PROC_)
    throw std::logic_error("in a SystemC platform, calls must come from an SC_THREAD or from sc_main");
  platform->host_waits = true;
  if (run_limit > sc_now()) sc_core::wait(to_sc(run_limit - sc_now()), platform->paused);
  while (sc_core::sc_pending_activity_at_current_time()) sc_core::wait(sc_core::SC_ZERO_TIME);
  platform->host_waits = false;
}

void run(Time limit, sc_core::sc_starvation_policy policy) {
  if (platform != nullptr && platform->thread != std::this_thread::get_id())
    throw std::logic_error("in a SystemC platform, calls must come from the thread that runs SystemC");
  run_limit = std::clamp(limit, sc_now(), Simulation::kEnd);
  if (platform != nullptr && sc_core::sc_get_status() == sc_core::SC_RUNNING) return wait_for_limit();
  if (run_limit > sc_now()) sc_core::sc_start(to_sc(run_limit - sc_now()), policy);
  // sc_start stops short of the events due exactly at its limit.
  while (sc_now() == run_limit && sc_core::sc_pending_activity_at_current_time()) {
    sc_core::sc_start(sc_core::SC_ZERO_TIME);
  }
}

Time first_pending_before(Time limit) {
  // With nothing pending SystemC answers its largest time, which ours cannot hold.
  const sc_dt::uint64 until_limit = std::max(limit - sc_now(), Time{}).count();
  return sc_now() + Time{std::min(until_limit, sc_core::sc_time_to_pending_activity().value())};
}

}  // namespace

void Simulation::join_platform() {
  if (alive) throw InputError("a process has one Npu, which must be made before the first ACL call");
  if (sc_core::sc_get_time_resolution() != sc_core::sc_time(1, sc_core::SC_FS))
    throw InputError("the Npu counts femtoseconds; begin sc_main with sc_set_time_resolution(1, SC_FS)");
  platform = new Platform;
}

bool Simulation::in_platform() { return platform != nullptr; }

Simulation::Simulation() {
  assert(!alive && "one simulation at a time");
  alive = true;
  if (in_platform()) return;
  context_ = std::make_unique<sc_core::sc_simcontext>();
  sc_core::sc_curr_simcontext = sc_core::sc_default_global_context = context_.get();
  sc_core::sc_set_time_resolution(1, sc_core::SC_FS);
  // Both would land on the standard output of the user's program.
  sc_core::sc_report_handler::set_actions(sc_core::SC_INFO, sc_core::SC_DO_NOTHING);
  sc_core::sc_report_handler::set_actions(sc_core::SC_WARNING, sc_core::SC_DO_NOTHING);
}

Simulation::~Simulation() {
  alive = false;
  if (in_platform()) return;
  context_.reset();
  sc_core::sc_curr_simcontext = sc_core::sc_default_global_context = nullptr;
}

void Simulation::run_to(Time time) { run(time, sc_core::SC_RUN_TO_TIME); }

void Simulation::run_while_busy(Time limit) { run(limit, sc_core::SC_EXIT_ON_STARVATION); }

bool Simulation::idle() const { return !sc_core::sc_pending_activity(); }

Time Simulation::first_pending() const { return first_pending_before(kEnd); }

Time Simulation::now() { return sc_now(); }

void Simulation::pause() {
  run_limit = sc_now();
  if (platform != nullptr && platform->host_waits) return platform->paused.notify(sc_core::SC_ZERO_TIME);
  sc_core::sc_pause();
}

// A platform may run on after the host's last call.
Time Simulation::next_event() { return first_pending_before(run_limit < sc_now() ? kEnd : run_limit); }

}  // namespace ascsim
