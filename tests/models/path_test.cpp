// The critical path that the models hand from moment to moment, worked out by hand on the round chip.
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <numeric>

#include "tests/models/instructions.h"

namespace ascsim::testing {
namespace {

class Path : public Bench {
 protected:
  using Nanoseconds = std::map<std::string_view, double>;

  static Nanoseconds parts(const TaskRecord& task) {
    Nanoseconds parts;
    for (std::size_t i = 0; i < kCoreParts; ++i) {
      const auto part = static_cast<Part>(i);
      if (task.path[part] != Time{}) parts[name_of(part)] = in_ns(task.path[part]);
    }
    return parts;
  }
  Nanoseconds last() const { return parts(record.tasks.back()); }
};

KernelWork spinning(int blocks, Cycles cycles) {
  return {.blocks = blocks, .body = [cycles](ScalarUnit& unit) { unit.spend(cycles, nullptr); }};
}

TEST_F(Path, RunsThroughEachPipeThatTheNextWaitsFor) {
  const Address gm = allocate(1024);
  time_on_vector([&](ScalarUnit& unit) {
    issue(unit, load(gm, 512));
    pass_flag(unit, Pipe::mte2, Pipe::vector);
    issue(unit, relu(4096, 0, 50));
    pass_flag(unit, Pipe::vector, Pipe::mte3);
    issue(unit, store(gm + 512, 512));
  });
  // A miss takes 100 + 200 of latency, 1 in the bank and 2 in HBM; a store 120 and 1. The 4 in which a
  // request leaves are the pipe's, and cover those in the bank and in HBM.
  EXPECT_EQ(last(), (Nanoseconds{{"scalar", 1}, {"mte2", 303}, {"sync", 20}, {"vector", 70}, {"mte3", 121}}));
}

TEST_F(Path, LeavesOutWorkThatOverlaps) {
  const Address gm = allocate(512);
  time_on_vector([&](ScalarUnit& unit) {
    issue(unit, load(gm, 512));
    issue(unit, relu(32768, 8192, 64));
    unit.spend(500, nullptr);
    issue(unit, relu(32768, 8192, 10));
  });
  EXPECT_EQ(last(), (Nanoseconds{{"scalar", 503}, {"vector", 30}}));
}

TEST_F(Path, TellsQueueingInHbmFromLatency) {
  chip.hbm.bandwidth = 5.12e9;
  const Address gm = allocate(8 * 512);
  time_on_vector([&](ScalarUnit& unit) { issue(unit, load(gm, 8 * 512)); });
  // Eight lines of 100 each, less the 32 in which the requests left.
  EXPECT_NEAR(last().at("hbm"), 768, 3);
  EXPECT_EQ(last().at("mte2"), 332);
}

TEST_F(Path, TellsScalarMissesFromScalarWork) {
  const Address gm = allocate(64);
  time_on_vector([&](ScalarUnit& unit) {
    for (int i = 0; i < 3; ++i) unit.charge({Space::gm, gm, 4}, /*write=*/false);
  });
  EXPECT_EQ(last(), (Nanoseconds{{"scalar", 6}, {"scalar_misses", 80 + 1 + 2 + 200}}));
}

TEST_F(Path, CrossesToTheCoreThatWasAwaited) {
  time_of(KernelWork{.cubes_per_block = 1, .vectors_per_block = 1, .body = [](ScalarUnit& unit) {
                       if (unit.core().kind == CoreKind::vector) {
                         issue(unit, relu(32768, 0, 100));
                         return unit.signal_cores(CrossCoreMode::whole_group, Pipe::vector, 0, nullptr);
                       }
                       unit.await_cores(Pipe::scalar, 0, nullptr);
                       unit.spend(7, nullptr);
                     }});
  EXPECT_EQ(last(), (Nanoseconds{{"scalar", 8}, {"vector", 120}, {"sync", 200}}));
}

TEST_F(Path, FollowsTheWavesOfAKernelThatHasTheChipToItself) {
  chip.launch = {.start = ns(600), .per_block = ns(40), .completion = ns(500)};
  time_of(spinning(6, 1000));
  // Block 5 follows block 1, which was dispatched after block 0.
  EXPECT_EQ(last(), (Nanoseconds{{"launch", 600 + 3 * 40 + 500}, {"scalar", 2000}}));
}

TEST_F(Path, CountsWavesThatOthersForceAsWaitingForCores) {
  chip.launch.gap = ns(100);
  enqueue(0, spinning(3, 50'000), "hog");
  enqueue(1, TransferWork{}, "delay");
  enqueue(1, spinning(4, 1000), "squeezed");
  run();
  EXPECT_EQ(parts(task("squeezed")), (Nanoseconds{{"waiting_for_cores", 3000}, {"scalar", 1000}}));
}

TEST_F(Path, AlwaysSumsToTheDurationAndAKernelAloneNeverWaitsForCores) {
  chip.launch = {.start = ns(60), .per_block = ns(4), .completion = ns(50)};
  const Address gm = allocate(64 * kKiB);
  EXPECT_TRUE(rc::check([&] {
    const auto steps = *rc::gen::container<std::vector<int>>(rc::gen::inRange(0, 7));
    const int cubes = *rc::gen::inRange(0, 2);
    time_of(KernelWork{.blocks = *rc::gen::inRange(1, 12),
                       .cubes_per_block = cubes,
                       .vectors_per_block = *rc::gen::inRange(1, 2 + cubes),
                       .body = [&](ScalarUnit& unit) {
                         const int size = 1 + (unit.place().block * 7 + unit.core().index) % 5;
                         for (const int step : steps) {
                           if (step == 0) issue(unit, load(gm, 4096 * Bytes{size}));
                           if (step == 1) issue(unit, relu(32768, 0, 20 * Bytes{size}));
                           if (step == 2) issue(unit, store(gm + 32768, 512 * Bytes{size}));
                           if (step == 3) pass_flag(unit, Pipe::mte2, Pipe::vector);
                           if (step == 4) pass_flag(unit, Pipe::mte3, Pipe::scalar);
                           if (step == 5) unit.await_all(nullptr);
                           if (step == 6) unit.spend(100 * Cycles{size}, nullptr);
                         }
                       }});
    const TaskRecord& task = record.tasks.back();
    RC_ASSERT(std::reduce(task.path.begin(), task.path.end()) == task.duration());
    RC_ASSERT(std::ranges::min(task.path) >= Time{});
    RC_ASSERT(task.path[Part::waiting_for_cores] == Time{});
  }));
}

}  // namespace
}  // namespace ascsim::testing
