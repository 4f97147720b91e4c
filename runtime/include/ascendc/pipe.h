// Local memory: TPipe with its queues and buffers, and the static allocator.
#ifndef ASCSIM_ASCENDC_PIPE_H
#define ASCSIM_ASCENDC_PIPE_H

#include "ascendc/sync.h"
#include "ascendc/tensor.h"

namespace AscendC {
class TPipe;
}

namespace ascsim::abi {

// The library keeps a queue's buffers; `id` says which, once InitBuffer has run.
struct Queue {
  AscendC::TPosition from, to;
  int32_t depth;
  int32_t id = -1;
};

enum class QueueCount : uint8_t { queued, idle };

void open_pipe(AscendC::TPipe* pipe);
void close_pipe(AscendC::TPipe* pipe);
void reset_pipe();
AscendC::TPipe* current_pipe();
void init_queue(Queue& queue, int buffers, int64_t bytes);
void init_buffer(Tensor& buffer, int64_t bytes);
int find_event(AscendC::HardEvent event, bool reserve);
void release_event(AscendC::HardEvent event, int id);

Tensor alloc_tensor(const Queue& queue);
void enqueue(const Queue& queue, const Tensor& tensor, AscendC::TPosition from, AscendC::TPosition to);
// Takes `tensor` out of the queue, or with null its oldest.
Tensor dequeue(const Queue& queue, const Tensor* tensor);
void free_tensor(const Queue& queue, const Tensor& tensor);
void free_all_events(const Queue& queue);
int count(const Queue& queue, QueueCount what);

constexpr AscendC::TPosition position_in(AscendC::Hardware memory) {
  using P = AscendC::TPosition;
  constexpr P kPositions[] = {P::GM, P::VECCALC, P::A1, P::A2, P::B2, P::CO1, P::C2, P::C2PIPE2GM};
  return kPositions[static_cast<int>(memory)];
}

// A TQue names only where its buffers are; that implies who fills and who drains them.
constexpr AscendC::TPosition source_of(AscendC::TPosition position) {
  using P = AscendC::TPosition;
  if (position == P::VECOUT || position == P::CO1) return position;
  if (position == P::A2 || position == P::B2 || position == P::C2 || position == P::C2PIPE2GM) return P::A1;
  return P::GM;
}
constexpr AscendC::TPosition destination_of(AscendC::TPosition position) {
  return source_of(position) == position ? AscendC::TPosition::GM : position;
}

}  // namespace ascsim::abi

namespace AscendC {

template <TPosition kFrom, TPosition kTo, int32_t kDepth, auto kMask = 0>
class TQueBind {
 public:
  ascsim::abi::Queue raw{kFrom, kTo, kDepth};

  template <typename T>
  ASCSIM_INLINE LocalTensor<T> AllocTensor() {
    return LocalTensor<T>(ascsim::abi::alloc_tensor(raw));
  }
  template <typename T>
  ASCSIM_INLINE void AllocTensor(LocalTensor<T>& tensor) {
    tensor = AllocTensor<T>();
  }
  template <typename T>
  ASCSIM_INLINE bool EnQue(const LocalTensor<T>& tensor) {
    return EnQue<kFrom, kTo>(tensor);
  }
  template <TPosition kUserFrom, TPosition kUserTo, typename T>
  ASCSIM_INLINE bool EnQue(const LocalTensor<T>& tensor) {
    ascsim::abi::enqueue(raw, tensor.raw, kUserFrom, kUserTo);
    return true;
  }
  template <typename T>
  ASCSIM_INLINE LocalTensor<T> DeQue() {
    return LocalTensor<T>(ascsim::abi::dequeue(raw, nullptr));
  }
  template <TPosition kUserFrom, TPosition kUserTo, typename T>
  ASCSIM_INLINE LocalTensor<T> DeQue() {
    return DeQue<T>();
  }
  template <typename T>
  ASCSIM_INLINE void DeQue(LocalTensor<T>& tensor) {
    ascsim::abi::dequeue(raw, &tensor.raw);
  }
  template <typename T>
  ASCSIM_INLINE void FreeTensor(const LocalTensor<T>& tensor) {
    ascsim::abi::free_tensor(raw, tensor.raw);
  }
  ASCSIM_INLINE void FreeAllEvent() { ascsim::abi::free_all_events(raw); }

  ASCSIM_INLINE int32_t GetTensorCountInQue() {
    return ascsim::abi::count(raw, ascsim::abi::QueueCount::queued);
  }
  ASCSIM_INLINE bool HasTensorInQue() { return GetTensorCountInQue() > 0; }
  ASCSIM_INLINE bool VacantInQue() { return GetTensorCountInQue() < kDepth; }
  ASCSIM_INLINE bool HasIdleBuffer() { return ascsim::abi::count(raw, ascsim::abi::QueueCount::idle) > 0; }
};

template <TPosition kPosition, int32_t kDepth, auto kMask = 0>
class TQue : public TQueBind<ascsim::abi::source_of(kPosition), ascsim::abi::destination_of(kPosition),
                             kDepth, kMask> {};

template <TPosition kPosition = TPosition::LCM>
class TBuf {
 public:
  ascsim::abi::Tensor raw{0, 0, 0, 0, -1, kPosition};

  template <typename T>
  ASCSIM_INLINE LocalTensor<T> Get() {
    return LocalTensor<T>(raw);
  }
  template <typename T>
  ASCSIM_INLINE LocalTensor<T> Get(uint32_t elements) {
    return GetWithOffset<T>(elements, 0);
  }
  template <typename T>
  ASCSIM_INLINE LocalTensor<T> GetWithOffset(uint32_t elements, uint32_t bytes) {
    LocalTensor<T> tensor(raw);
    tensor.raw.address += bytes;
    tensor.SetSize(elements);
    return tensor;
  }
};

class TPipe {
 public:
  ASCSIM_INLINE TPipe() { Init(); }
  ASCSIM_INLINE ~TPipe() { Destroy(); }
  TPipe(const TPipe&) = delete;
  TPipe& operator=(const TPipe&) = delete;

  ASCSIM_INLINE void Init() { ascsim::abi::open_pipe(this); }
  ASCSIM_INLINE void Destroy() { ascsim::abi::close_pipe(this); }
  ASCSIM_INLINE void Reset() { ascsim::abi::reset_pipe(); }

  template <typename Queue>
  ASCSIM_INLINE bool InitBuffer(Queue& queue, uint8_t buffers, uint32_t bytes) {
    ascsim::abi::init_queue(queue.raw, buffers, bytes);
    return true;
  }
  template <TPosition kPosition>
  ASCSIM_INLINE bool InitBuffer(TBuf<kPosition>& buffer, uint32_t bytes) {
    ascsim::abi::init_buffer(buffer.raw, bytes);
    return true;
  }

  ASCSIM_INLINE TEventID FetchEventID(HardEvent event) { return ascsim::abi::find_event(event, false); }
  template <HardEvent kEvent>
  ASCSIM_INLINE TEventID FetchEventID() {
    return FetchEventID(kEvent);
  }
  template <HardEvent kEvent>
  ASCSIM_INLINE TEventID AllocEventID() {
    return ascsim::abi::find_event(kEvent, true);
  }
  template <HardEvent kEvent>
  ASCSIM_INLINE void ReleaseEventID(TEventID id) {
    ascsim::abi::release_event(kEvent, id);
  }
};

template <Hardware kMemory = Hardware::UB>
class LocalMemAllocator {
 public:
  ASCSIM_INLINE uint32_t GetCurAddr() const { return next_; }

  template <TPosition kPosition, typename T>
  ASCSIM_INLINE LocalTensor<T> Alloc(uint32_t elements) {
    const LocalTensor<T> tensor(kPosition, next_, elements);
    next_ = tensor.raw.end;
    return tensor;
  }
  template <TPosition kPosition, typename T, uint32_t kElements>
  ASCSIM_INLINE LocalTensor<T> Alloc() {
    return Alloc<kPosition, T>(kElements);
  }
  template <typename T>
  ASCSIM_INLINE LocalTensor<T> Alloc(uint32_t elements) {
    return Alloc<ascsim::abi::position_in(kMemory), T>(elements);
  }
  template <typename T, uint32_t kElements>
  ASCSIM_INLINE LocalTensor<T> Alloc() {
    return Alloc<T>(kElements);
  }

 private:
  uint32_t next_ = 0;
};

}  // namespace AscendC

ASCSIM_INLINE AscendC::TPipe* GetTPipePtr() { return ascsim::abi::current_pipe(); }

#endif
