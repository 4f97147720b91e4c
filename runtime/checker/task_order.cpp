#include "runtime/checker/task_order.h"

namespace ascsim::checker {

void TaskClock::raise(int stream, Epoch count) {
  if (stream >= std::ssize(counts_)) counts_.resize(stream + 1);
  counts_[stream] = std::max(counts_[stream], count);
}

void TaskClock::join(const TaskClock& other) {
  for (int stream = static_cast<int>(other.counts_.size()); stream-- > 0;)
    raise(stream, other.counts_[stream]);
}

bool TaskClock::includes(const TaskClock& other) const {
  for (int stream = 0; stream < std::ssize(other.counts_); ++stream) {
    if (other.counts_[stream] > of(stream)) return false;
  }
  return true;
}

Submission TaskOrder::submit() {
  if (pending_++ == 0 && host_->includes(ended_)) ++era_;
  return {host_, ++submissions_};
}

void TaskOrder::begin_task(StreamOrder& stream) {
  if (stream.place < 0) {
    if (free_places_.empty()) free_places_.push_back(places_++);
    stream.place = free_places_.back();
    free_places_.pop_back();
  }
  stream.clock.raise(stream.place, ended_.of(stream.place) + 1);
}

void TaskOrder::remove(const StreamOrder& stream) {
  if (stream.place >= 0 && host_->of(stream.place) >= ended_.of(stream.place))
    free_places_.push_back(stream.place);
}

void TaskOrder::host_learns(const StreamOrder& stream) {
  if (stream.place < 0 || stream.clock.of(stream.place) == ended_.of(stream.place))
    return host_learns(stream.clock);
  // Another thread has queued more, and that is running.
  host_learns_all();
}

void TaskOrder::host_learns(const TaskClock& clock) {
  if (host_->includes(clock)) return;
  auto grown = std::make_shared<TaskClock>(*host_);
  grown->join(clock);
  host_ = std::move(grown);
}

}  // namespace ascsim::checker
