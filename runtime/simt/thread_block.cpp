#include "runtime/simt/thread_block.h"

#include <fmt/core.h>

// What device code knows as threadIdx, blockIdx, blockDim and gridDim.
extern "C" {
dim3 ascsim_thread_index, ascsim_block_index, ascsim_block_shape, ascsim_grid_shape;
}

namespace ascsim::simt {
namespace {

using enum Thread::State;

// Counted in jumps backwards, so that the threads of a warp pause in the same round of a loop.
constexpr int kTurn = 64;
// The rest of the stack is for the simulator's own frames.
constexpr std::size_t kDeepest = ThreadStack::kSize / 4;
constexpr Bytes kSharedAlignment = 32;

// One warp runs at a time in the whole simulation.
std::array<ThreadTrace, kWarpSize>& traces() {
  static auto* const all = new std::array<ThreadTrace, kWarpSize>;
  return *all;
}

}  // namespace

std::string objection_to(const Chip& chip, dim3 block, Bytes dynamic_shared) {
  if (!chip.features.simt)
    return fmt::format("chip {} has no SIMT, so it cannot run threads; choose one that has, such as 950pr",
                       chip.name);
  const double threads = static_cast<double>(block.x) * block.y * block.z;
  if (threads < 1 || threads > static_cast<double>(chip.simt.max_threads))
    return fmt::format("a block has {:.0f} threads; it can have 1 to {}", threads, chip.simt.max_threads);
  if (dynamic_shared < 0 || dynamic_shared > chip.max_shared_memory()) {
    return fmt::format("it asks for {} bytes of shared memory; a block can have {}",
                       static_cast<std::uint64_t>(dynamic_shared), chip.max_shared_memory());
  }
  return {};
}

ThreadBlock& ThreadBlock::of(ScalarUnit& unit) {
  if (!unit.simt_state) unit.simt_state = std::make_shared<ThreadBlock>(unit);
  ThreadBlock& block = *static_cast<ThreadBlock*>(unit.simt_state.get());
  block.follow_kernel();
  return block;
}

void ThreadBlock::follow_kernel() {
  if (std::exchange(kernel_, unit_.task().id) == unit_.task().id) return;
  shared_.clear();
  static_bytes_ = shape_.dynamic_shared = 0;
  known_host_memory_ = {};
}

// Dynamic shared memory starts UB, and static variables, whose sizes come to light as the kernel runs, end at
// the data cache.
std::byte* ThreadBlock::static_shared(const void* key, Bytes bytes, Bytes alignment, Site site) {
  for (const SharedVariables& known : shared_) {
    if (known.key == key) return known.bytes;
  }
  const Bytes limit = unit_.chip().max_shared_memory();
  static_bytes_ = round_up(static_bytes_ + bytes, std::max(alignment, kSharedAlignment));
  if (shared_bytes() > limit) {
    unit_.fault(
        "local-memory-overflow",
        fmt::format("shared memory grows to {} bytes here; a block can have {}", shared_bytes(), limit),
        site);
  }
  return shared_.emplace_back(key, unit_.memory().base_of(Space::ub) + limit - static_bytes_).bytes;
}

void ThreadBlock::run(const BlockShape& shape, Site site) {
  shape_ = shape;
  threads_.resize(std::size_t{shape.block.x} * shape.block.y * shape.block.z);
  warps_.assign(ceil_div(std::ssize(threads_), kWarpSize), {});
  dim3 index{0, 0, 0};
  for (Thread& thread : threads_) {
    thread.index = index;
    if (++index.x < shape.block.x) continue;
    index = index.y + 1 < shape.block.y ? dim3{0, index.y + 1, index.z} : dim3{0, 0, index.z + 1};
  }
  votes_ = {};
  latest_site_ = site;
  unit_.run_threads(*this, site);
}

void ThreadBlock::advance(int index, Time now, WarpProgram& program) {
  const std::span<Thread> rest = std::span{threads_}.subspan(index * kWarpSize);
  const std::span<Thread> warp = rest.first(std::min<std::size_t>(rest.size(), kWarpSize));
  const auto any_is = [&](Thread::State state) {
    return std::ranges::count(warp, state, &Thread::state) > 0;
  };
  now_ = now;
  ascsim_block_index = shape_.block_index;
  ascsim_block_shape = shape_.block;
  ascsim_grid_shape = shape_.grid;
  for (ThreadTrace& trace : traces()) trace.clear();

  if (!std::exchange(warps_[index].started, true)) {
    for (unstarted_ = warp; !unstarted_.empty();)
      stack_.start([](void* self) { static_cast<ThreadBlock*>(self)->start_threads(); }, this);
  } else {
    const Thread::State released = any_is(paused) ? paused : at_barrier;
    if (released == at_barrier) ++warps_[index].barriers_passed;
    for (Thread& thread : warp) {
      thread.turn_left = kTurn;
      if (thread.state == released) thread.state = ready;
    }
  }
  do {
    for (Thread& thread : warp) {
      if (thread.state != ready) continue;
      select(thread);
      stack_.resume(thread.stack);
    }
  } while (hold_meetings(warp));

  append_in_lockstep(unit_.chip(), traces(), program);
  if (!any_is(paused)) program.end = any_is(at_barrier) ? WarpProgram::End::barrier : WarpProgram::End::exit;
}

// A thread that ends without waiting hands the stack straight to the next.
void ThreadBlock::start_threads() {
  while (!unstarted_.empty()) {
    Thread& thread = unstarted_.front();
    unstarted_ = unstarted_.subspan(1);
    thread.position = 0;
    thread.turn_left = kTurn;
    select(thread);
    shape_.entry(shape_.arguments.data());
    thread.state = ended;
  }
}

void ThreadBlock::select(Thread& thread) {
  thread_ = &thread;
  trace_ = &traces()[lane()];
  ascsim_thread_index = thread.index;
}

void ThreadBlock::wait(Thread::State state) {
  thread_->state = state;
  stack_.suspend(thread_->stack);
}

void ThreadBlock::enter_basic_block(Caller caller) {
  if (stack_.depth_of(caller.frame) > kDeepest) [[unlikely]]
    fault("crash", "overflows its stack", caller.site);
  const std::uint64_t position = note(ThreadAction::basic_block, caller);
  if (position <= std::exchange(thread_->position, position) && --thread_->turn_left == 0) [[unlikely]] {
    latest_site_ = caller.site;
    wait(paused);
  }
}

void ThreadBlock::access_in_lockstep(const void* pointer, Bytes bytes, ThreadAction action, Caller caller) {
  if (is_private(pointer)) return;
  thread_->position = position_of(caller);
  wait(in_lockstep);
  access(pointer, bytes, action, caller);
}

std::uint64_t ThreadBlock::exchange(const Offer& offer, Caller caller) {
  thread_->offer = offer;
  thread_->position = note(ThreadAction::exchange, caller);
  wait(in_exchange);
  return thread_->result;
}

int ThreadBlock::sync(bool vote) {
  const int barrier = warps_[(thread_ - threads_.data()) / kWarpSize].barriers_passed;
  votes_[barrier % 3] += vote ? 1 : 0;
  votes_[(barrier + 1) % 3] = 0;
  wait(at_barrier);
  return votes_[barrier % 3];
}

// The time is known once all that the warp has done so far has been timed.
Cycles ThreadBlock::clock(Caller caller) {
  note(ThreadAction::basic_block, caller);
  wait(paused);
  return now_ / period_of(unit_.chip().cores.clock);
}

}  // namespace ascsim::simt
