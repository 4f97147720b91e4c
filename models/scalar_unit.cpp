#include "models/scalar_unit.h"

#include <fmt/core.h>

#include "models/device.h"
#include "models/simt_unit.h"
#include "sim/simulation.h"

namespace ascsim {
namespace {

// Kernels have 32 KiB on the chip; the rest is for the simulator's own frames.
constexpr std::size_t kStackSize = 1 << 20;
// Scalar code gives the other cores a turn at least this often.
constexpr Cycles kQuantum = 4096;
// What the loop limit counts for an instruction, and for a poll of GM while nothing else moves there. They
// follow what each costs the host, so that any endless loop ends in about the same time.
constexpr Cycles kInstructionWork = 200;
constexpr Cycles kPollWork = 4000;

}  // namespace

ScalarUnit::ScalarUnit(CoreContext& core, Pipeline& pipeline)
    : basic_block_time_(core.chip.scalar.basic_block * core.period),
      core_(core),
      pipeline_(pipeline),
      cache_(core.chip.scalar_cache, core.id.kind),
      coroutine_(kStackSize) {}

// `known` gives a pointer or an optional, which is empty until the time is known.
auto ScalarUnit::wait_for(const Wait& wait, const auto& known) {
  while (true) {
    if (auto answer = known()) return answer;
    waiting_ = wait;
    coroutine_.suspend();
  }
}

void ScalarUnit::start(const Moment& moment) {
  reached_ = moment;
  time_ = working_since_ = wake_at_ = moment.time;
  lines_ = core_.launch->lines[core_.id.kind];
  horizon_ = time_ + kQuantum * core_.period;
  failure.reset();
  threads_ = nullptr;
  counted_work_ = {};
  code_.begin_block(task().id);
  coroutine_.start([this] { run(); });
}

void ScalarUnit::run() {
  watcher = core_.observer.block_watcher();
  work().body(*this);
  core_.launch->work_without_end = 0;
  // The compiler ends every kernel with these two.
  if (const std::vector<Address> dirty = cache_.flush_all(); !dirty.empty())
    write_back(dirty, chip().scalar_cache.line);
  for (const Pipe pipe : kAllPipes) {
    stall_until(*wait_for({Wait::Kind::pipe, {.to = pipe}}, [&] { return pipeline_.drained_at(pipe); }));
  }
  end_stretch();
}

void ScalarUnit::abandon() {
  coroutine_.abandon();
  cache_.flush_all();
  wake_at_ = kNever;
}

void ScalarUnit::resume_if_due(Time now) {
  if (wake_at_ != kNever && wake_at_ > now) return;
  wake_at_ = kNever;
  alone_until_ = {};
  current_ = this;
  if (on_resume != nullptr) on_resume(*this);
  coroutine_.resume();
  current_ = nullptr;
}

void ScalarUnit::checkpoint(Site site) {
  const Time worked = core_.use.busy[Pipe::scalar] + (time_ - working_since_) - core_.use.scalar_miss_time;
  core_.launch->work_without_end += (worked - std::exchange(counted_work_, worked)) / core_.period;
  if (core_.launch->work_without_end > core_.spin_limit || time_ > Simulation::kEnd) {
    Finding endless = finding("endless-loop", Severity::error,
                              fmt::format("kernel {} is still running here, and none of its blocks has ended "
                                          "within the loop limit of {} cycles",
                                          task().name, core_.spin_limit),
                              site);
    endless.remedy =
        "check the loop's condition, and that what it polls is ever written; if the kernel is "
        "only long, raise --loop-limit (ASCSIM_LOOP_LIMIT)";
    fail(std::move(endless), Outcome::timeout);
  }
  catch_up_clock();
  horizon_ = time_ + kQuantum * core_.period;
}

inline void ScalarUnit::count_gm_access(Address address, bool write) {
  Launch& launch = *core_.launch;
  if (write || std::exchange(last_fetch_, address) != address) {
    ++launch.fresh_accesses;
  } else if (std::exchange(fresh_accesses_seen_, launch.fresh_accesses) == launch.fresh_accesses) {
    launch.work_without_end += kPollWork;
  }
}

// Afterwards nothing else can happen before this unit's time.
inline void ScalarUnit::catch_up_clock() {
  if (time_ < alone_until_ || time_ <= Simulation::now()) return;
  alone_until_ = std::min(Simulation::next_event(), pipeline_.due());
  if (time_ < alone_until_) return;
  wake_at_ = time_;
  coroutine_.suspend();
}

void ScalarUnit::end_stretch() {
  core_.use.busy[Pipe::scalar] += time_ - working_since_;
  if (time_ > working_since_) core_.trace(Pipe::scalar, "scalar", working_since_, time_);
  working_since_ = time_;
}

// Returns how long that took.
Time ScalarUnit::stall_until(const Moment& moment) {
  if (moment.time <= time_) return {};
  end_stretch();
  reached_ = moment;
  working_since_ = moment.time;
  return moment.time - std::exchange(time_, moment.time);
}

void ScalarUnit::await_moment(const Moment& moment, Site site) {
  const Time stalled = stall_until(moment);
  core_.use.wait_stall += stalled;
  if (lines_ != nullptr) lines_->at(site, Pipe::scalar).stalled += stalled;
}

void ScalarUnit::pass_flag(int id, bool cross_core, const RaisedFlag& raised, Site site) {
  const FlagEnd wait{core_.id, Pipe::scalar, time_, site};
  await_moment(raised.at, site);
  core_.trace_flag(id, cross_core, raised.set, wait, time_);
}

// The unit counts as busy meanwhile, as in the vendor's profiles.
inline void ScalarUnit::await_memory(Time until) {
  if (lines_ != nullptr) lines_->at(last_site_, Pipe::scalar).busy += until - time_;
  time_ = reached_.spend_until(time_, Part::scalar).spend(until - time_, Part::scalar_misses).time;
}

void ScalarUnit::await_room(Pipe pipe, Site site) {
  alone_until_ = {};
  core_.use.queue_stall[pipe] +=
      stall_until(*wait_for({Wait::Kind::room, {.to = pipe}, site}, [&] { return pipeline_.room_at(pipe); }));
}

bool ScalarUnit::admit(const Instruction& instruction) {
  if (!has_pipe(core_.id.kind, instruction.pipe)) return false;
  for (const Operand& operand : instruction.operands) {
    if (!operand.peer && !has_space(core_.id.kind, operand.space)) return false;
  }
  spend(chip().scalar.call, instruction.site);
  for (const Operand& operand : instruction.operands) {
    if (operand.empty()) return false;
  }
  for (const Operand& operand : instruction.operands) {
    if (operand.on_host) continue;
    require_reach(instruction.name, operand.space, operand.address, operand.end(), instruction.site,
                  instruction.pipe);
    if (operand.space == Space::gm) count_gm_access(operand.address, operand.access != Access::read);
  }
  if (const auto peer = instruction.operands.front().peer; peer && *peer >= core_.memory.peers.size()) {
    fault("out-of-bounds",
          fmt::format("{} writes the {} of a core that this type of kernel does not have", instruction.name,
                      name_of(instruction.operands.front().space)),
          instruction.site);
  }
  core_.launch->work_without_end += kInstructionWork;
  await_room(instruction.pipe, instruction.site);
  return true;
}

void ScalarUnit::require_reach(const char* what, Space space, Address begin, Address end, Site site,
                               Pipe pipe) {
  if (!core_.memory.holds(space, begin, end)) [[unlikely]]
    fail_out_of_reach(what, space, begin, end, site, pipe);
}

void ScalarUnit::fail_out_of_reach(const char* what, Space space, Address begin, Address end, Site site,
                                   Pipe pipe) {
  const bool host = space == Space::gm && !DeviceMemory::device_of(core_.memory.gm().pointer(begin));
  Finding excess = fault_finding(
      host ? "host-pointer" : "out-of-bounds",
      fmt::format("{} touches {}", what, core_.memory.describe_excess(space, begin, end)), site);
  excess.parties.front().pipe = pipe;
  if (!host) excess.bytes = {std::string(name_of(space)), begin, end};
  excess.remedy = host ? kHostPointerRemedy : "check the offset, the count and the strides, and their units";
  fail(std::move(excess), Outcome::fault);
}

void ScalarUnit::apply(const OperandData& data, const void* effect,
                       void (*call)(const void*, const OperandData&)) {
  std::string problem;
  try {
    call(effect, data);
    return;
  } catch (const DataFault& error) {
    // Leaving the coroutine from inside a handler would corrupt the thread's exception state.
    problem = error.what();
  }
  fault("out-of-bounds", problem, data.instruction.site);
}

void ScalarUnit::set_flag(Flag flag, Site site) {
  if (!has_pipe(core_.id.kind, flag.from) || !has_pipe(core_.id.kind, flag.to)) return;
  spend(chip().scalar.sync_call, site);
  tell({Sync::Kind::set, flag.from, flag, {}, site});
  alone_until_ = {};
  if (flag.from == Pipe::scalar) return pipeline_.set_from_scalar(flag, moment(), site);
  await_room(flag.from, site);
  pipeline_.push_set(flag, moment(), site);
}

void ScalarUnit::wait_flag(Flag flag, Site site) {
  if (!has_pipe(core_.id.kind, flag.from) || !has_pipe(core_.id.kind, flag.to)) return;
  spend(chip().scalar.sync_call, site);
  if (flag.to == Pipe::scalar) {
    pipeline_.flags().note_wait(flag);
    const auto raised =
        wait_for({Wait::Kind::flag, flag, site}, [&] { return pipeline_.flags().take(flag); });
    pass_flag(flag.id, /*cross_core=*/false, *raised, site);
  } else {
    await_room(flag.to, site);
    pipeline_.push_wait(flag, moment(), site);
  }
  tell({Sync::Kind::wait, flag.to, flag, {}, site});
}

void ScalarUnit::barrier(Pipe pipe, Site site) {
  if (pipe == Pipe::scalar || !has_pipe(core_.id.kind, pipe)) return;
  spend(chip().scalar.sync_call, site);
  await_room(pipe, site);
  tell({Sync::Kind::barrier, pipe, {}, {}, site});
  pipeline_.push_barrier(pipe, moment(), site);
}

void ScalarUnit::await(Pipe pipe, Site site) {
  Moment drained =
      *wait_for({Wait::Kind::pipe, {.to = pipe}, site}, [&] { return pipeline_.drained_at(pipe); });
  if (drained.time > time_) await_moment(drained.spend(chip().sync.flag * core_.period, Part::sync), site);
  if (pipe != Pipe::scalar && has_pipe(core_.id.kind, pipe))
    tell({Sync::Kind::await_pipe, pipe, {}, {}, site});
}

void ScalarUnit::await_all(Site site) {
  spend(chip().scalar.sync_call, site);
  for (const Pipe pipe : kAllPipes) await(pipe, site);
  tell({Sync::Kind::await_all, Pipe::scalar, {}, {}, site});
}

void ScalarUnit::signal_cores(CrossCoreMode mode, Pipe pipe, int id, Site site) {
  if (!has_pipe(core_.id.kind, pipe)) return;
  spend(chip().scalar.sync_call, site);
  tell({Sync::Kind::signal_cores, pipe, {.id = static_cast<std::uint8_t>(id)}, mode, site});
  alone_until_ = {};
  if (pipe == Pipe::scalar)
    return core_.launch->flags.signal(place(), mode, id, core_.set_at(moment(), pipe, site));
  await_room(pipe, site);
  pipeline_.push_cross_set(pipe, mode, id, moment(), site);
}

void ScalarUnit::await_cores(Pipe pipe, int id, Site site) {
  spend(chip().scalar.sync_call, site);
  const Flag flag{.id = static_cast<std::uint8_t>(id)};
  if (chip().sync.wait_on_pipe && pipe != Pipe::scalar && has_pipe(core_.id.kind, pipe)) {
    await_room(pipe, site);
    tell({Sync::Kind::await_cores, pipe, flag, {}, site});
    return pipeline_.push_cross_wait(pipe, id, moment(), site);
  }
  if (core_.launch->flags.overflows(place(), id, time_)) {
    fault("unmatched-flag",
          fmt::format("cross-core flag {} has been set more than 15 times ahead of this wait, and its "
                      "counter overflows",
                      id),
          site, "make the core that sets it wait for a flag in the other direction");
  }
  const RaisedFlag raised = *wait_for({Wait::Kind::cores, flag, site},
                                      [&] { return core_.launch->flags.take(place(), id, core_.wake); });
  // Only the time in which the core's own pipes have nothing left to do is lost to the wait.
  Time idle_from = time_;
  for (const Pipe own : kAllPipes) {
    const Moment* drained = pipeline_.drained_at(own);
    idle_from = std::max(idle_from, drained != nullptr ? drained->time : raised.at.time);
  }
  core_.use.cross_core_wait += std::max(raised.at.time - idle_from, Time{});
  pass_flag(id, /*cross_core=*/true, raised, site);
  tell({Sync::Kind::await_cores, Pipe::scalar, flag, {}, site});
}

int ScalarUnit::await_any_vector(std::span<const int> sub_blocks, int id, Site site) {
  int first = 0;
  wait_for({Wait::Kind::cores, {.id = static_cast<std::uint8_t>(id)}, site}, [&] {
    std::optional<Time> earliest;
    for (const int sub_block : sub_blocks) {
      const auto raised =
          core_.launch->flags.peek(place(), id + sub_block * CrossCoreFlags::kIds, core_.wake);
      if (!raised || (earliest && *earliest <= raised->at.time)) continue;
      earliest = raised->at.time;
      first = sub_block;
    }
    return earliest;
  });
  await_cores(Pipe::scalar, id + first * CrossCoreFlags::kIds, site);
  return first;
}

void ScalarUnit::run_threads(WarpSource& threads, Site site) {
  spend(chip().scalar.call, site);
  await_moment(*wait_for({Wait::Kind::pipe, {.to = Pipe::vector}, site},
                         [&] { return pipeline_.drained_at(Pipe::vector); }),
               site);
  end_stretch();
  const Moment start = moment();
  if (!simt_) simt_ = std::make_shared<SimtUnit>(core_);
  threads_ = &threads;
  horizon_ = kNever;
  const Time end = simt_->run(threads, start.time, [this, &start](Time time) {
    time_ = working_since_ = time;
    reached_.spend_until(time, Part::vector);
    if ((time - start.time) / core_.period > core_.spin_limit) {
      fail(finding("endless-loop", Severity::error,
                   fmt::format("threads are still running here after {} cycles", core_.spin_limit),
                   threads_->latest_site()),
           Outcome::timeout);
    }
    catch_up_clock();
  });
  threads_ = nullptr;
  time_ = working_since_;
  horizon_ = time_ + kQuantum * core_.period;
  pipeline_.occupy(Pipe::vector, "threads", start, end, site);
}

// A list walk spends its time here.
[[gnu::flatten]] const std::byte* ScalarUnit::load(const ScalarAccess& access) {
  charge(access, /*write=*/false);
  const std::byte* bytes = core_.memory.for_scalar_load(access.space, access.address, access.bytes);
  if (bytes == nullptr) {
    fault(kSkippedValue, "the scalar unit reads a value that --timing-only skipped; run without that option",
          access.site);
  }
  return bytes;
}

std::byte* ScalarUnit::store(const ScalarAccess& access) {
  charge(access, /*write=*/true);
  return core_.memory.for_scalar_store(access.space, access.address, access.bytes);
}

void ScalarUnit::order(const ScalarAccess& access, bool write) {
  const Address end = access.address + access.bytes;
  require_reach(write ? "a scalar store" : "a scalar load", access.space, access.address, end, access.site);
  if (!access.auto_synced || core_.use.instructions == 0 || core_.id.kind == CoreKind::cube ||
      !work().auto_sync)
    return;
  await_conflicts(access, write);
}

void ScalarUnit::await_conflicts(const ScalarAccess& access, bool write) {
  const Hull hull = Hull::of(access.space, access.address, access.address + access.bytes);
  for (const Pipe pipe : {Pipe::vector, Pipe::mte2, Pipe::mte3}) {
    await_moment(*wait_for({Wait::Kind::pipe, {.to = pipe}, access.site},
                           [&] { return pipeline_.clear_at(pipe, hull, write, time_); }),
                 access.site);
  }
}

void ScalarUnit::charge(const ScalarAccess& access, bool write) {
  order(access, write);
  const Address end = access.address + access.bytes;
  const bool in_gm = access.space == Space::gm;
  spend(in_gm ? chip().scalar_cache.hit : chip().scalar.local_access, access.site);
  bool hit = !access.bypass_cache;
  if (in_gm && !access.bypass_cache) {
    const Bytes line = chip().scalar_cache.line;
    for (Address address = access.address & -line; address < end; address += line)
      hit &= use_line(address, write);
  } else if (in_gm && write) {
    write_back({access.address}, access.bytes);
  } else if (in_gm) {
    fetch(access.address, access.bytes);
  }
  if (in_gm && !write && core_.launch->stores.may_overlap(access.address, end))
    await_stores_of_others(access);
  if (watcher != nullptr) watcher->on_scalar(access, write, hit);
}

bool ScalarUnit::use_line(Address line, bool write) {
  const ScalarCache::Result result = cache_.access(line, write);
  if (result.hit) {
    ++core_.use.scalar_hits;
    return true;
  }
  const Bytes bytes = chip().scalar_cache.line;
  if (result.write_back) {
    catch_up_clock();
    core_.port.access(Access::write, /*bypass=*/false, *result.write_back, bytes, time_, time_);
  }
  fetch(line, bytes);
  return false;
}

void ScalarUnit::fetch(Address address, Bytes bytes) {
  count_gm_access(address, /*write=*/false);
  catch_up_clock();
  const Time arrived = core_.port.access(Access::read, /*bypass=*/false, address, bytes, time_, time_) +
                       chip().scalar_cache.miss + core_.distance;
  ++core_.use.scalar_misses;
  core_.use.scalar_miss_time += arrived - time_;
  await_memory(arrived);
}

void ScalarUnit::await_stores_of_others(const ScalarAccess& access) {
  StoreLedger& stores = core_.launch->stores;
  const Region read{Space::gm, access.address, access.bytes};
  // The value is read on return, so stores applied while this one waits count too.
  for (Time visible{}; (visible = stores.visible_at(read, core_.id, stores.next_ticket(), time_)) > time_;) {
    const Time until = visible != kNever ? visible : time_ + core_.poll_interval();
    await_moment(Moment{moment()}.spend_until(until, Part::sync), access.site);
    if (visible != kNever) return;
    catch_up_clock();
  }
}

void ScalarUnit::flush_cache(std::optional<Address> address, Site site) {
  spend(chip().scalar.call, site);
  if (watcher != nullptr) watcher->on_flush(address, site);
  const std::vector<Address> dirty = address ? cache_.flush(*address) : cache_.flush_all();
  if (!dirty.empty()) write_back(dirty, chip().scalar_cache.line);
}

void ScalarUnit::write_back(const std::vector<Address>& lines, Bytes bytes) {
  const Time latency = chip().dma.store_latency + core_.distance;
  StoreLedger& stores = core_.launch->stores;
  // Entered before other cores get a turn, because the values are in memory already.
  const Time interval = core_.duration_of(chip().dma.request_interval);
  for (Time end = time_ + latency; const Address line : lines) {
    stores.set_end(stores.add({Space::gm, line, bytes}, core_.id), std::exchange(end, end + interval));
  }
  catch_up_clock();
  Time leaves = time_;
  Time served = time_;
  for (const Address line : lines) {
    served = std::max(served, core_.port.access(Access::write, /*bypass=*/false, line, bytes, time_, leaves));
    leaves += interval;
  }
  await_memory(served + latency);
}

Finding ScalarUnit::finding(std::string_view kind, Severity severity, const std::string& message,
                            Site site) const {
  Finding finding{std::string(kind), severity, message};
  finding.add(
      {"called", locate(site), task().name, core_.launch->stream, place().block, core_.id, Pipe::scalar});
  return finding;
}

Finding ScalarUnit::fault_finding(std::string_view kind, const std::string& message, Site site) const {
  Finding fault = finding(kind, Severity::error, message, site);
  fault.chip_code = chip_code_of(work(), Outcome::fault);
  return fault;
}

void ScalarUnit::fault(std::string_view kind, const std::string& message, Site site, const char* remedy) {
  Finding fault = fault_finding(kind, message, site);
  fault.remedy = remedy;
  fail(std::move(fault), Outcome::fault);
}

void ScalarUnit::fail(Finding finding, Outcome outcome) {
  finding.chip_code = chip_code_of(work(), outcome);
  failure.emplace(std::move(finding), outcome);
  end_stretch();
  // The core sees the failure and abandons this coroutine.
  while (true) coroutine_.suspend();
}

Blocked ScalarUnit::describe_wait() const {
  const auto& [kind, flag, site] = waiting_;
  if (kind == Wait::Kind::flag) return {Pipe::scalar, Blocked::On::flag, flag, site};
  if (kind == Wait::Kind::cores) return {Pipe::scalar, Blocked::On::cores, flag, site};
  return {Pipe::scalar, Blocked::On::pipe, {flag.to}, site};
}

}  // namespace ascsim
