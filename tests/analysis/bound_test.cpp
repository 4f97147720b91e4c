#include "analysis/bound.h"

#include <gmock/gmock.h>

#include "analysis/explanation.h"
#include "tests/analysis/records.h"

namespace ascsim {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string_view bound(const TaskRecord& task) { return name_of(bound_of(task, record_of({}).chip)); }
std::string sentence(const TaskRecord& task) { return explain(task, record_of({}).chip); }

TEST(Bound, IsTheBusiestPipeOfTheSlowestCore) {
  for (const Pipe pipe : kAllPipes) {
    TaskRecord task = kernel();
    task.vector.critical_busy.fill(us(30));
    task.vector.critical_busy[pipe] = us(41);
    EXPECT_EQ(bound(task), name_of(pipe));
  }
}

TEST(Bound, IsLaunchWhenOverheadOutlastsEveryPipe) {
  TaskRecord task = kernel();
  task.overhead = us(60);
  task.vector.critical_busy[Pipe::mte2] = task.traffic.hbm_busy = us(40);
  EXPECT_EQ(bound(task), "launch");
  EXPECT_THAT(sentence(task), HasSubstr("60%"));
}

TEST(Bound, DispatchCountsAsLaunchUnlessMemoryIsSaturatedMeanwhile) {
  Chip chip;
  chip.launch.per_block = us(2);
  TaskRecord task = kernel();
  task.blocks = 1000;
  task.vector.critical_busy[Pipe::mte2] = us(40);
  EXPECT_EQ(launch_time(task, chip), us(2 + 27 * 2));
  EXPECT_EQ(bound_of(task, chip), Bound::launch);
  task.traffic.hbm_busy = us(90);
  EXPECT_EQ(bound_of(task, chip), Bound::hbm);
}

TEST(Bound, CopyPipeGivesWayToMemoryThatIsBusyThreeQuartersOfTheTime) {
  TaskRecord task = kernel();
  task.overhead = us(20);
  task.vector.critical_busy[Pipe::mte2] = us(80);
  task.traffic.hbm_busy = us(59);
  EXPECT_EQ(bound(task), "mte2");
  EXPECT_THAT(sentence(task), HasSubstr("near the memory limit"));
  task.traffic.hbm_busy = us(61);
  EXPECT_EQ(bound(task), "hbm");
  EXPECT_THAT(sentence(task), HasSubstr("more cores could save 24% at most"));
  task.traffic.l2_busy = us(80);
  EXPECT_EQ(bound(task), "l2");
  EXPECT_THAT(sentence(task), HasSubstr("L2 was busy 100%"));
  EXPECT_THAT(sentence(task), HasSubstr("more cores would not help"));
}

TEST(Bound, CopyPipeGivesWayToArithmeticThatIsNearlyAsBusy) {
  TaskRecord task = kernel();
  task.vector.critical_busy[Pipe::mte2] = us(98);
  task.vector.critical_busy[Pipe::vector] = us(80);
  EXPECT_EQ(bound(task), "mte2");
  task.vector.critical_busy[Pipe::vector] = us(90);
  task.traffic.hbm_busy = us(80);
  EXPECT_EQ(bound(task), "vector");
  task.traffic.hbm_busy = us(95);
  EXPECT_EQ(bound(task), "hbm");
}

TEST(Bound, ComputePipeDoesNotGiveWayToAnotherStreamsTraffic) {
  TaskRecord task = kernel();
  task.vector.critical_busy[Pipe::vector] = task.traffic.hbm_busy = us(95);
  EXPECT_EQ(bound(task), "vector");
}

TEST(Bound, ThreadsThatSaturateMemoryAreBoundByIt) {
  TaskRecord task = kernel();
  task.vector.critical_busy[Pipe::vector] = task.traffic.hbm_busy = us(95);
  task.own_l2_bytes = task.traffic.l2_read = 1000;
  EXPECT_EQ(bound(task), "hbm");
}

TEST(Explanation, MoreCoresAreNotRuledOutWhenOthersMakeTheTraffic) {
  TaskRecord task = kernel();
  task.vector.critical_busy[Pipe::mte2] = task.traffic.hbm_busy = us(98);
  task.traffic.l2_read = 1000;
  task.own_l2_bytes = 100;
  EXPECT_THAT(sentence(task), HasSubstr("other tasks made 90% of the traffic"));
  EXPECT_THAT(sentence(task), Not(HasSubstr("more cores")));
}

TEST(Bound, WaitingForTheOtherKindOfCoreIsThatCoresBound) {
  TaskRecord task = kernel();
  task.vector.cross_core_wait = 28 * us(90);
  task.vector.critical_busy[Pipe::vector] = us(5);
  EXPECT_EQ(bound(task), "sync");
  task.cube.cores = 14;
  task.cube.critical_busy[Pipe::cube] = us(85);
  EXPECT_EQ(bound(task), "cube");
}

TEST(Bound, TransferIsBoundByItsEngineLaunchOrMemory) {
  TaskRecord task{.engine = Engine::link_out, .end = us(12), .overhead = us(2), .payload = 250'000};
  EXPECT_EQ(bound(task), "link");
  EXPECT_EQ(sentence(task), "The host link moved 250000 bytes at 25.0 GB/s.");
  task.engine = Engine::random;
  EXPECT_EQ(bound(task), "random");
  task.engine = Engine::sdma;
  EXPECT_EQ(bound(task), "sdma");
  task.traffic.hbm_busy = us(9);
  EXPECT_EQ(bound(task), "hbm");
  task.overhead = us(7);
  EXPECT_EQ(bound(task), "launch");
}

TEST(Bound, TaskOfNoLengthHasASentenceWithoutNan) {
  for (const Engine engine : {Engine::cores, Engine::sdma}) {
    EXPECT_EQ(sentence({.engine = engine}), "Launching took 0% of the time.");
  }
}

TEST(Explanation, NamesIdleCoresWaitsAndMisses) {
  TaskRecord task = kernel();
  task.waiting_for_cores = us(30);
  task.vector.critical_busy[Pipe::scalar] = task.vector.busy[Pipe::scalar] = us(60);
  task.vector.scalar_hits = 100;
  task.vector.scalar_misses = 300;
  task.vector.scalar_miss_time = us(45);
  EXPECT_EQ(
      sentence(task),
      "The scalar unit was busy 60% of the time; 300 of its 400 accesses missed the data cache and took "
      "75% of that; 28 of 54 vector cores have work; it waited 30% of the time for cores that other "
      "tasks held.");
}

TEST(Explanation, TellsPipesThatTakeTurnsFromPipesThatOverlap) {
  TaskRecord task = kernel();
  task.vector.critical_busy[Pipe::mte2] = us(55);
  task.vector.critical_busy[Pipe::mte3] = us(40);
  EXPECT_THAT(sentence(task), HasSubstr("hardly overlap"));
  task.vector.critical_busy[Pipe::mte2] = us(90);
  EXPECT_THAT(sentence(task), Not(HasSubstr("hardly overlap")));
}

}  // namespace
}  // namespace ascsim
