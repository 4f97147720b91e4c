// Entry points of TPipe and its queues.
#include "runtime/ascendc/call.h"
#include "runtime/ascendc/flags.h"

namespace ascsim::abi {

using ascendc::Call;

void open_pipe(AscendC::TPipe* pipe) {
  const Call call = ASCSIM_CALL();
  call.state.reset_registers();
  call.state.buffers.open(call, pipe);
}

void close_pipe(AscendC::TPipe* pipe) {
  const Call call = ASCSIM_CALL();
  if (call.state.buffers.pipe == pipe) call.state.buffers.close(call);
}

void reset_pipe() {
  const Call call = ASCSIM_CALL();
  call.state.buffers.reset(call);
}

AscendC::TPipe* current_pipe() { return ASCSIM_CALL().state.buffers.pipe; }

void init_queue(Queue& queue, int buffers, std::int64_t bytes) {
  const Call call = ASCSIM_CALL();
  queue.id = call.state.buffers.add_queue(call, queue, buffers, bytes);
}

void init_buffer(Tensor& buffer, std::int64_t bytes) {
  const Call call = ASCSIM_CALL();
  buffer = call.state.buffers.place(call, buffer.position, bytes);
}

int find_event(AscendC::HardEvent event, bool reserve) {
  const Call call = ASCSIM_CALL();
  call.unit.spend(call.chip().scalar.sync_call, call.site);
  return call.state.buffers.find_event(call, flag_of(call, event, 0), reserve).id;
}

void release_event(AscendC::HardEvent event, int id) {
  const Call call = ASCSIM_CALL();
  call.state.buffers.release_event(flag_of(call, event, id));
}

Tensor alloc_tensor(const Queue& queue) {
  const Call call = ASCSIM_CALL();
  return call.state.buffers.allocate(call, queue);
}

void enqueue(const Queue& queue, const Tensor& tensor, AscendC::TPosition from, AscendC::TPosition to) {
  const Call call = ASCSIM_CALL();
  call.state.buffers.enqueue(call, queue, tensor, ascendc::route_between(from, to));
}

Tensor dequeue(const Queue& queue, const Tensor* tensor) {
  const Call call = ASCSIM_CALL();
  return call.state.buffers.dequeue(call, queue, tensor);
}

void free_tensor(const Queue& queue, const Tensor& tensor) {
  const Call call = ASCSIM_CALL();
  call.state.buffers.free(call, queue, tensor);
}

void free_all_events(const Queue& queue) {
  const Call call = ASCSIM_CALL();
  call.state.buffers.await_freed(call, queue);
}

int count(const Queue& queue, QueueCount what) {
  const Call call = ASCSIM_CALL();
  return call.state.buffers.count(call, queue, what);
}

}  // namespace ascsim::abi
