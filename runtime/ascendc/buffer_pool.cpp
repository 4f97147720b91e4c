#include "runtime/ascendc/buffer_pool.h"

#include <bit>

#include "runtime/ascendc/call.h"

namespace ascsim::ascendc {
namespace {

using AscendC::TPosition;

// On a cube core TPipe starts with these "L0 is free" flags set.
constexpr std::array<Flag, 3> kPresetFlags{
    {{Pipe::cube, Pipe::mte1, 0}, {Pipe::cube, Pipe::mte1, 1}, {Pipe::cube, Pipe::mte1, 2}}};

TPosition buffer_position(const abi::Queue& queue) {
  return space_of(queue.to) == Space::gm || space_of(queue.from) == Space::l0c ? queue.from : queue.to;
}

}  // namespace

Flag route_between(TPosition from, TPosition to) {
  const Space source = space_of(from);
  const Space destination = space_of(to);
  if (source == Space::l0c) return {Pipe::cube, Pipe::fix};
  if (source == Space::ub)
    return destination == Space::ub ? Flag{Pipe::mte2, Pipe::mte3} : Flag{Pipe::vector, Pipe::mte3};
  if (destination == Space::ub) return {Pipe::mte2, Pipe::vector};
  if (destination == Space::l1) return {Pipe::mte2, Pipe::mte1};
  if (destination == Space::gm) return {Pipe::mte2, Pipe::mte3};
  if (destination == Space::fixpipe_buffer) return {Pipe::fix, Pipe::fix};
  return {source == Space::gm ? Pipe::mte2 : Pipe::mte1, Pipe::cube};
}

void BufferPool::forget() {
  pipe = nullptr;
  buffers_.clear();
  queues_.clear();
  placed_ = {};
  events_ = {};
}

void BufferPool::open(const Call& call, AscendC::TPipe* opened) {
  if (pipe == opened) return;
  if (pipe != nullptr)
    call.fault("queue-misuse", "a second TPipe is made while one is alive; call Destroy on the first");
  forget();
  pipe = opened;
  for (const Flag flag : kPresetFlags)
    call.unit.set_flag(find_event(call, flag, /*reserve=*/true), call.site);
}

void BufferPool::reset(const Call& call) {
  for (Buffer& buffer : buffers_) await(call, buffer);
  buffers_.clear();
  queues_.clear();
  placed_ = {};
}

void BufferPool::close(const Call& call) {
  reset(call);
  for (const Flag flag : kPresetFlags) call.unit.wait_flag(flag, call.site);
  call.unit.await_all(call.site);
  forget();
}

abi::Tensor BufferPool::place(const Call& call, TPosition position, Bytes bytes) {
  const Space space = space_of(position);
  const Address address = placed_[space];
  bytes = round_up(bytes, kBlockBytes);
  placed_[space] += bytes;
  call.unit.spend(call.chip().scalar.call, call.site);
  return {
      .address = address, .bits = bytes * 8, .begin = address, .end = address + bytes, .position = position};
}

int BufferPool::add_queue(const Call& call, const abi::Queue& queue, int buffers, Bytes bytes) {
  queues_.push_back({static_cast<int>(buffers_.size()), buffers});
  for (int i = 0; i < buffers; ++i) {
    Buffer buffer{.tensor = place(call, buffer_position(queue), bytes),
                  .route = route_between(queue.from, queue.to)};
    buffer.tensor.buffer = static_cast<std::int32_t>(buffers_.size());
    buffers_.push_back(buffer);
  }
  return static_cast<int>(queues_.size()) - 1;
}

BufferPool::Queue& BufferPool::queue_of(const Call& call, const abi::Queue& queue) {
  if (queue.id < 0 || queue.id >= std::ssize(queues_))
    call.fault("queue-misuse", "a queue is used before InitBuffer");
  call.unit.spend(call.chip().scalar.call, call.site);
  return queues_[queue.id];
}

BufferPool::Buffer& BufferPool::buffer_of(const Call& call, const abi::Queue& queue,
                                          const abi::Tensor& tensor, const char* action) {
  const Queue& owner = queue_of(call, queue);
  if (tensor.buffer < owner.first || tensor.buffer >= owner.first + owner.size) {
    call.fault("queue-misuse", fmt::format("{} is given a tensor that did not come from this queue", action));
  }
  Buffer& buffer = buffers_[tensor.buffer];
  if (buffer.use == Use::idle)
    call.fault("queue-misuse", fmt::format("{} is given a tensor that was already freed", action));
  return buffer;
}

Flag BufferPool::find_event(const Call& call, Flag route, bool reserve) {
  std::uint8_t& used = events_[route.from][route.to];
  route.id = std::countr_one(used);
  if (route.id > 7) {
    call.fault("queue-misuse",
               fmt::format("all 8 event ids of {}_{} are in use; one position holds at most 8 buffers",
                           api_name_of(route.from), api_name_of(route.to)));
  }
  if (reserve) used |= 1U << route.id;
  return route;
}

void BufferPool::signal(const Call& call, Buffer& buffer, Flag route) {
  // A tensor freed while still queued leaves its forward flag behind.
  await(call, buffer);
  buffer.pending = find_event(call, route, /*reserve=*/true);
  call.unit.set_flag(*buffer.pending, call.site);
}

void BufferPool::await(const Call& call, Buffer& buffer) {
  if (const std::optional<Flag> flag = std::exchange(buffer.pending, std::nullopt)) {
    call.unit.wait_flag(*flag, call.site);
    release_event(*flag);
  }
}

abi::Tensor BufferPool::allocate(const Call& call, const abi::Queue& queue) {
  Queue& owner = queue_of(call, queue);
  for (int tries = 0; tries < owner.size; ++tries) {
    Buffer& buffer = buffers_[owner.first + owner.next];
    owner.next = (owner.next + 1) % owner.size;
    if (buffer.use != Use::idle) continue;
    await(call, buffer);
    buffer.use = Use::held;
    return buffer.tensor;
  }
  call.fault("queue-misuse",
             fmt::format("AllocTensor finds none of the queue's {} buffers free; is a FreeTensor missing?",
                         owner.size));
}

void BufferPool::enqueue(const Call& call, const abi::Queue& queue, const abi::Tensor& tensor, Flag route) {
  Buffer& buffer = buffer_of(call, queue, tensor, "EnQue");
  signal(call, buffer, route);
  buffer.use = Use::queued;
  buffer.queued_as = enqueued_++;
}

abi::Tensor BufferPool::dequeue(const Call& call, const abi::Queue& queue, const abi::Tensor* tensor) {
  Buffer* oldest = nullptr;
  for (Buffer& buffer : buffers_of(queue_of(call, queue))) {
    if (buffer.use != Use::queued || (tensor != nullptr && tensor->buffer != buffer.tensor.buffer)) continue;
    if (oldest == nullptr || buffer.queued_as < oldest->queued_as) oldest = &buffer;
  }
  if (oldest == nullptr) call.fault("queue-misuse", "DeQue finds the queue empty; is an EnQue missing?");
  await(call, *oldest);
  oldest->use = Use::held;
  return oldest->tensor;
}

void BufferPool::free(const Call& call, const abi::Queue& queue, const abi::Tensor& tensor) {
  Buffer& buffer = buffer_of(call, queue, tensor, "FreeTensor");
  signal(call, buffer, {buffer.route.to, buffer.route.from});
  buffer.use = Use::idle;
}

void BufferPool::await_freed(const Call& call, const abi::Queue& queue) {
  for (Buffer& buffer : buffers_of(queue_of(call, queue))) {
    if (buffer.use == Use::idle) await(call, buffer);
  }
}

int BufferPool::count(const Call& call, const abi::Queue& queue, abi::QueueCount what) {
  const Use wanted = what == abi::QueueCount::queued ? Use::queued : Use::idle;
  return static_cast<int>(std::ranges::count(buffers_of(queue_of(call, queue)), wanted, &Buffer::use));
}

}  // namespace ascsim::ascendc
