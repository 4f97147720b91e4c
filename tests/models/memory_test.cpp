// The path to GM: copy pipes, the scalar cache, L2 and HBM.
#include <rapidcheck.h>

#include <list>
#include <random>

#include "tests/models/instructions.h"

namespace ascsim::testing {
namespace {

// L2 holds 128 lines, and a line takes 1 ns of it, 2 ns of HBM and 4 ns of a core's path.
class Memory : public Bench {
 protected:
  double time_to(const Instruction& instruction) {
    return time_on_vector([&](ScalarUnit& unit) { issue(unit, instruction); }) - 1;
  }
  const Traffic& traffic() const { return record.tasks.held.back().traffic; }
};

TEST_F(Memory, LoadPaysHbmOnlyTheFirstTime) {
  const Address x = allocate(8192);
  // The last of 16 requests leaves at 60.
  EXPECT_EQ(time_to(load(x, 8192)), 60 + 1 + 2 + 200 + 100);
  EXPECT_EQ(traffic().l2_misses, 16);
  EXPECT_EQ(traffic().hbm_busy, ns(32));
  EXPECT_EQ(time_to(load(x, 8192)), 60 + 1 + 100);
  EXPECT_EQ(traffic().hbm_read, 0);
}

TEST_F(Memory, MisalignedBurstIsCutIntoSmallRequests) {
  const Address x = allocate(4096);
  time_to(load(x, 4096));
  EXPECT_EQ(time_to(load(x, 1024)), 1 * 4 + 101);
  EXPECT_EQ(time_to(load(x + 256, 1024)), 2 * 4 + 101);
  EXPECT_EQ(time_to(load(x, 1024 + 480)), (2 + 3) * 4 + 101);
  EXPECT_EQ(time_to(load(x + 32, 1024)), 8 * 4 + 101);
  // Bursts without a gap merge first.
  EXPECT_EQ(time_to(load(x, 128, {8, 128})), 1 * 4 + 101);
  EXPECT_EQ(time_to(load(x, 128, {8, 256})), 7 * 4 + 101);
}

TEST_F(Memory, QueuedCopiesOverlapTheirLatency) {
  const Address x = allocate(512);
  time_to(load(x, 512));
  const auto body = [&](ScalarUnit& unit) {
    for (int i = 0; i < 10; ++i) issue(unit, load(x, 128));
  };
  EXPECT_EQ(time_on_vector(body), 1 + 9 * 20 + 101);
}

TEST_F(Memory, WindowLimitsOutstandingRequests) {
  chip.dma.window = 4;
  const Address x = allocate(8192);
  time_to(load(x, 8192));
  // Four round trips of four requests.
  EXPECT_EQ(time_to(load(x, 8192)), 4 * 101 + 3 * 4);
}

TEST_F(Memory, SecondRequestToALineWaitsForItsFill) {
  const Address x = allocate(512);
  EXPECT_EQ(time_to(load(x, 128, {2, 256})), 1 + 2 + 200 + 100);
  EXPECT_EQ(traffic().hbm_read, 512);
}

TEST_F(Memory, OnlyTheSectorsAskedForAreFetched) {
  chip.l2.sector = 128;
  time_to(load(allocate(512), 128, {2, 256}));
  EXPECT_EQ(traffic().hbm_read, 256);
}

TEST_F(Memory, StoresReachHbmOnlyWhenEvicted) {
  // Aligned to the cache's size, so that every set fills evenly.
  const Address y = allocate(128 * kKiB);
  EXPECT_EQ(time_to(store(y, 64 * kKiB)), 127 * 4 + 1 + 120);
  EXPECT_EQ(traffic().hbm_read + traffic().hbm_written, 0);
  time_to(store(y + 64 * kKiB, 64 * kKiB));
  EXPECT_EQ(traffic().hbm_written, 64 * kKiB);
  EXPECT_EQ(traffic().hbm_busy, ns(128 * 4));
}

TEST_F(Memory, DirtyCacheWritesBackAsLoadsReplaceIt) {
  const Address x = allocate(8192);
  device().make_l2_dirty();
  time_to(load(x, 8192));
  EXPECT_EQ(traffic().hbm_written, 8192);
}

TEST_F(Memory, BypassingLoadLeavesNoLineBehind) {
  Instruction bypassing = load(allocate(512), 512);
  bypassing.bypass_l2 = true;
  EXPECT_EQ(time_to(bypassing), 303);
  EXPECT_EQ(time_to(bypassing), 303);
}

TEST_F(Memory, CoresThatBypassToOneAddressHoldItsBank) {
  const Address x = allocate(2048);
  const auto bypass_from = [&](Bytes apart) {
    return time_on_vector(
        [&](ScalarUnit& unit) {
          Instruction bypassing = load(x + unit.place().block * apart, 512);
          bypassing.bypass_l2 = true;
          issue(unit, bypassing);
        },
        4);
  };
  EXPECT_EQ(bypass_from(512), 1 + 4 * 2 + 300);
  // Each turn in the bank takes 1 ns, and 10 more for all but the first.
  EXPECT_EQ(bypass_from(0), 1 + 4 + 3 * 10 + 2 + 300);
}

TEST_F(Memory, StoreReplacesALineThatWasReadOnceBeforeADirtyOne) {
  const Address x = allocate(64 * kKiB);
  device().make_l2_dirty();
  // One way of every set, each time.
  time_to(load(x, 16 * kKiB));
  time_to(store(x + 16 * kKiB, 16 * kKiB));
  EXPECT_EQ(traffic().hbm_written, 0);
  for (int reads = 0; reads < 2; ++reads) time_to(load(x + 32 * kKiB, 16 * kKiB));
  time_to(store(x + 48 * kKiB, 16 * kKiB));
  EXPECT_EQ(traffic().hbm_written, 16 * kKiB);
}

TEST_F(Memory, StoresHoldBackFillsButNotBypassingLoads) {
  chip.l2.fill_conflict = 0.5;
  const Address x = allocate(8 * kMiB);
  const auto time_with = [&](Address from, bool bypass) {
    return time_on_vector(
        [&](ScalarUnit& unit) {
          for (Bytes done = 0; done < kMiB; done += 4096) {
            Instruction loading = load(from + unit.place().block * kMiB + done, 4096);
            loading.bypass_l2 = bypass;
            issue(unit, loading);
            pass_flag(unit, Pipe::mte2, Pipe::mte3);
            issue(unit, store(x, 2048));
          }
        },
        4);
  };
  EXPECT_NEAR(time_with(x + 4 * kMiB, true), 8192 * 2, 600);
  // Half of the 1 ns that each of 4096 stored lines takes.
  EXPECT_NEAR(time_with(x + 4 * kMiB, false), 8192 * 2 + 4096 * 0.5, 600);
}

TEST_F(Memory, OneChannelGivesOnlyItsShareOfTheBandwidth) {
  chip.hbm.channels = 4;
  chip.hbm.interleave = kGiB;
  EXPECT_NEAR(time_to(load(allocate(32 * kKiB), 32 * kKiB)), 64 * 8 + 300, 1);
}

TEST_F(Memory, StoreToTheSameAddressIsAnsweredSooner) {
  chip.dma.rewrite_saving = ns(50);
  const Address x = allocate(1024);
  const auto time_with = [&](Address second) {
    return time_on_vector([&](ScalarUnit& unit) {
      for (const Address to : {x + 512, second}) {
        issue(unit, store(to, 512));
        unit.await(Pipe::mte3, nullptr);
      }
    });
  };
  const double elsewhere = time_with(x);
  EXPECT_EQ(elsewhere - time_with(x + 512), 50);
}

TEST_F(Memory, CoresOfAGroupShareAPortAndBlocksGoToTheDiesInTurn) {
  chip.dma.group_port = true;
  chip.cores.dies = 2;
  chip.l2.bandwidth *= 8;
  const Address x = allocate(32 * kKiB);
  time_to(load(x, 32 * kKiB));
  const auto body = [&](ScalarUnit& unit) {
    for (int i = 0; i < 100; ++i) issue(unit, load(x, 32 * kKiB));
  };
  EXPECT_NEAR(time_on_vector(body, 2), 6400 * 4 + 100, 5);
  EXPECT_NEAR(time_on_vector(body, 4), 2 * 6400 * 4 + 100, 5);
}

TEST_F(Memory, CoresShareHbmEqually) {
  const Address x = allocate(4 * kMiB);
  const auto body = [&](ScalarUnit& unit) {
    for (Bytes done = 0; done < kMiB; done += 16384)
      issue(unit, load(x + unit.place().block * kMiB + done, 16384));
  };
  // Alone a core would take 4 ns a line; four together are held to HBM's 2 ns for each of 8192.
  EXPECT_NEAR(time_on_vector(body, 4), 8192 * 2 + 301, 4);
  EXPECT_NEAR(in_ns(record.tasks[0].vector.occupied) / 4, 8192 * 2 + 301, 100);
}

TEST_F(Memory, FarthestCorePaysTheDistance) {
  chip.dma.distance = ns(30);
  const Address x = allocate(512);
  time_to(load(x, 512));
  const auto body = [&](ScalarUnit& unit) {
    if (unit.place().block == 3) issue(unit, load(x, 512));
  };
  EXPECT_EQ(time_on_vector(body, 4), 1 + 101 + 30);
}

TEST_F(Memory, ScalarWalkMissesOncePerLine) {
  const Address x = allocate(512);
  const auto body = [&](ScalarUnit& unit) {
    for (Address offset = 0; offset < 512; offset += 4) unit.load({Space::gm, x + offset, 4});
  };
  // 128 loads, 8 misses to L2, the first of them to HBM.
  EXPECT_EQ(time_on_vector(body), 128 * 2 + 8 * (1 + 80) + 202);
  EXPECT_EQ(record.tasks[0].vector.scalar_misses, 8);
}

TEST_F(Memory, ScalarStoreIsWrittenBackWhenTheKernelEnds) {
  const Address x = allocate(512);
  EXPECT_EQ(time_on_vector([&](ScalarUnit& unit) { unit.store({Space::gm, x, 4}); }), 2 + 283 + 121);
  EXPECT_EQ(traffic().l2_written, 64);
}

TEST_F(Memory, SdmaCopyRunsAtItsOwnRate) {
  const Address x = allocate(64 * kKiB);
  // Four pieces of 128 ns. The last is read cold (16 ns of L2, 32 of HBM, 300 of latency), then written.
  EXPECT_NEAR(time_of(TransferWork{.source = GmRange{x, 32768}, .destination = GmRange{x + 32768, 32768}}),
              300 + 3 * 128 + 32 + 300 + 121, 2);
  EXPECT_EQ(record.tasks[0].payload, 32768);
}

TEST_F(Memory, LongSdmaCopyDoesNotStarveAShortOne) {
  const Address x = allocate(16 * kMiB);
  enqueue(0, TransferWork{.destination = GmRange{x, 16 * kMiB}}, "long");
  enqueue(1, TransferWork{.destination = GmRange{x, 8192}}, "short");
  run();
  EXPECT_EQ(task("short").own_l2_bytes, 8192);
  EXPECT_GT(task("short").traffic.l2_written, 8192);
  // It waits for one piece of the other.
  EXPECT_EQ(in_ns(task("short").duration()), 300 + 128 + 128 + 121);
}

TEST(TagArrayProperty, AgreesWithAListPerSet) {
  EXPECT_TRUE(rc::check([] {
    const auto ways = *rc::gen::element(1, 2, 3, 4, 5, 16, 17, 40, 64);
    const auto sets = *rc::gen::inRange(1, 7);
    const TagArray tags(ways * sets, ways, /*hashed=*/true);
    std::map<std::uint32_t, std::list<std::uint64_t>> recent;
    std::mt19937 random(*rc::gen::arbitrary<unsigned>());
    for (int step = 0; step < 10 * ways * sets; ++step) {
      // Tags 128 apart have the same mark.
      const std::uint64_t line = random() % (ways * sets) + random() % 3 * 128 * sets;
      const TagArray::Place place = tags.place_of(line);
      std::list<std::uint64_t>& expected = recent[place.set];
      const TagArray::Way found = tags.find(place);
      RC_ASSERT(static_cast<bool>(found) == (expected.remove(line) > 0));
      if (found && random() % 4 == 0) {
        tags.erase(place, found);
        continue;
      }
      expected.push_front(line);
      const TagArray::Entry victim = tags.use(place).evicted;
      RC_ASSERT((victim.tag != 0) == (std::ssize(expected) > ways));
      if (victim.tag == 0) continue;
      RC_ASSERT(tags.line_of(place, victim.tag) == expected.back());
      expected.pop_back();
    }
  }));
}

TEST(RegionProperty, OverlapAgreesWithListingEveryByte) {
  const auto any_region = [] {
    Region region{Space::gm, *rc::gen::inRange(0, 200), *rc::gen::inRange(1, 9)};
    for (Step& step : region.steps) step = {*rc::gen::inRange(1, 5), *rc::gen::inRange(0, 50)};
    return region;
  };
  const auto bytes_of = [](const Region& region) {
    std::set<Address> bytes;
    region.for_each_run([&](Address run) {
      for (Bytes i = 0; i < region.run; ++i) bytes.insert(run + i);
    });
    return bytes;
  };
  EXPECT_TRUE(rc::check([&] {
    const Region a = any_region();
    Region b = any_region();
    // As tiles of one matrix do.
    if (*rc::gen::arbitrary<bool>()) b.steps[0].stride = a.steps[1].stride;
    const std::set<Address> in_a = bytes_of(a);
    RC_ASSERT(overlap(a, b) ==
              std::ranges::any_of(bytes_of(b), [&](Address byte) { return in_a.contains(byte); }));
    RC_ASSERT(bytes_of(a.merged()) == in_a);
  }));
}

TEST(DeviceMemoryTest, ReusesFreedSpaceAndPoisonsIt) {
  DeviceMemory memory(0, 4 * kMiB, /*values=*/true);
  const Address a = memory.allocate(kMiB).value();
  const Address b = memory.allocate(kMiB).value();
  ASSERT_TRUE(memory.allocate(2 * kMiB));
  EXPECT_FALSE(memory.allocate(1));
  *memory.pointer(a) = std::byte{7};
  memory.release(b);
  memory.release(a);
  EXPECT_EQ(memory.allocate(2 * kMiB), a);
  EXPECT_EQ(*memory.pointer(a), kPoison);
}

TEST(DeviceMemoryTest, WithoutValuesOnlySuppliedBytesAreReal) {
  DeviceMemory memory(0, 64 * kGiB, /*values=*/false);
  const Address small = memory.allocate(4096).value();
  const Address large = memory.allocate(60 * kGiB).value();
  EXPECT_TRUE(memory.supply(small, 16));
  EXPECT_TRUE(memory.has_values(small));
  EXPECT_FALSE(memory.has_values(large));
  memory.skip(small);
  EXPECT_FALSE(memory.supply(small, 16));
  EXPECT_TRUE(memory.supply(small, 4096));
}

}  // namespace
}  // namespace ascsim::testing
