#include "runtime/checker/clock.h"

#include <functional>

namespace ascsim::checker {

Knowledge::Knowledge(int agent, const PipeEpochs& epochs)
    : entries_(std::make_shared<const std::vector<Entry>>(1, Entry{agent, epochs})) {}

PipeEpochs Knowledge::find(int agent) const {
  const auto found = std::ranges::lower_bound(*entries_, agent, {}, &Entry::agent);
  return found != entries_->end() && found->agent == agent ? found->epochs : PipeEpochs{};
}

bool Knowledge::includes(const Knowledge& other) const {
  auto mine = entries_->begin();
  return std::ranges::all_of(*other.entries_, [&](const Entry& theirs) {
    while (mine != entries_->end() && mine->agent < theirs.agent) ++mine;
    return mine != entries_->end() && mine->agent == theirs.agent &&
           std::ranges::equal(mine->epochs, theirs.epochs, std::greater_equal{});
  });
}

void Knowledge::merge(const Knowledge& other) {
  if (!entries_ || other.includes(*this)) {
    entries_ = other.entries_;
    return;
  }
  if (includes(other)) return;
  std::vector<Entry> merged;
  merged.reserve(std::max(entries_->size(), other.entries_->size()) + 1);
  auto mine = entries_->begin();
  for (const Entry& theirs : *other.entries_) {
    while (mine != entries_->end() && mine->agent < theirs.agent) merged.push_back(*mine++);
    merged.push_back(theirs);
    if (mine != entries_->end() && mine->agent == theirs.agent)
      checker::join(merged.back().epochs, (mine++)->epochs);
  }
  merged.insert(merged.end(), mine, entries_->end());
  entries_ = std::make_shared<const std::vector<Entry>>(std::move(merged));
}

}  // namespace ascsim::checker
