#pragma once

#include <cstring>
#include <random>

#include "kernel_operator.h"
#include "tests/runtime/acl_fixture.h"

namespace ascsim {

// The lanes of a call, as the manual defines them.
struct RandomLanes {
  enum Form { count, leading, bits, counter, state, kForms } form;
  int per_repeat, repeats, length;
  std::uint64_t mask[2];

  RandomLanes(std::mt19937_64& random, int lanes_per_repeat)
      : form(static_cast<Form>(random() % kForms)),
        per_repeat(lanes_per_repeat),
        repeats(static_cast<int>(random() % 20)),
        length(static_cast<int>(random() % (form == leading ? per_repeat + 1 : 20 * per_repeat))),
        mask{random(), random()} {}

  void for_each(const auto& visit) const {
    const bool counted = form == count || form == counter;
    for (int i = 0; i < (counted ? length : repeats * per_repeat); ++i) {
      const int lane = i % per_repeat;
      if (counted || (form == leading ? lane < length : (mask[lane / 64] >> lane % 64 & 1) != 0))
        visit(i / per_repeat, lane);
    }
  }

  // Calls `by_mask(sets_mask, mask)`, with the core's mask prepared as the form needs.
  void call(const auto& by_mask) const {
    if (form == leading) return by_mask(std::true_type{}, length);
    if (form == bits) return by_mask(std::true_type{}, mask);
    if (form == state) {
      AscendC::SetVectorMask<half>(mask[1], mask[0]);
    } else {
      AscendC::SetMaskCount();
      AscendC::SetVectorMask<half, AscendC::MaskMode::COUNTER>(length);
    }
    by_mask(std::false_type{}, AscendC::MASK_PLACEHOLDER);
  }
};

// Where an operand's lanes lie, in elements.
struct Walk {
  std::uint8_t block, repeat;
  int per_block;

  int operator()(int repeat_number, int lane) const {
    return (repeat_number * repeat + lane / per_block * block) * per_block + lane % per_block;
  }
};

// Runs Ascend C calls on an image of UB, beside a copy that the test changes as the manual says they should.
class VectorTest : public AclTest {
 protected:
  static constexpr int kTrials = 60;
  static constexpr int kImage = 48 * 1024;
  // Where tests put their operands.
  static constexpr int kDst = 0, kLeft = 16 * 1024, kRight = 32 * 1024;

  template <typename T>
  static AscendC::LocalTensor<T> tensor(int address, int elements = 0) {
    return {AscendC::TPosition::VECCALC, static_cast<std::uint32_t>(address),
            static_cast<std::uint32_t>(elements)};
  }
  template <typename T>
  static AscendC::GlobalTensor<T> global(T* pointer) {
    AscendC::GlobalTensor<T> result;
    result.SetGlobalBuffer(pointer);
    return result;
  }

  // An element of the image, which is the input to the next run.
  template <typename T>
  T& at(int address, int index = 0) {
    return reinterpret_cast<T*>(&image[address])[index];
  }
  int between(int low, int high) { return low + static_cast<int>(random() % (high - low + 1)); }
  // Whole numbers, so that every type computes on them exactly.
  template <typename T>
  void scramble(int low = -20, int high = 20) {
    for (std::size_t i = 0; i < kImage / sizeof(T); ++i) at<T>(0, i) = between(low, high);
  }

  // A destination's blocks never overlap; a source's may.
  Walk walk(const RandomLanes& lanes, int size, bool destination) {
    const int blocks = lanes.per_repeat * size / 32;
    if (lanes.form == RandomLanes::count || between(0, 3) == 0)
      return {1, static_cast<std::uint8_t>(blocks), 32 / size};
    const int block = between(destination ? 1 : 0, 2);
    return {static_cast<std::uint8_t>(block),
            static_cast<std::uint8_t>(destination ? block * blocks + between(0, 3) : between(0, 16)),
            32 / size};
  }

  void on_cores(int blocks, const std::function<void()>& body, KernelType type = KernelType::vector) {
    const void* stored = &body;
    const auto entry = [](const void* arguments) {
      (**static_cast<const std::function<void()>* const*>(arguments))();
    };
    EXPECT_OK(
        launch({"probe", type, entry}, blocks, first, static_cast<const void*>(&stored), sizeof stored));
    aclrtSynchronizeStream(first);
  }
  // What UB holds after `body` has run on the image.
  std::vector<std::uint8_t> after(const std::function<void()>& body) {
    std::uint8_t* gm = upload(image);
    on_cores(1, [&] {
      AscendC::InitSocState();
      AscendC::DataCopy(tensor<std::uint8_t>(0), global(gm), kImage);
      AscendC::PipeBarrier<PIPE_ALL>();
      body();
      AscendC::PipeBarrier<PIPE_ALL>();
      AscendC::DataCopy(global(gm), tensor<std::uint8_t>(0), kImage);
    });
    EXPECT_EQ(messages(), "");
    std::vector<std::uint8_t> result = download(gm, kImage);
    aclrtFree(gm);
    return result;
  }
  // Compares all of the image, so a stray write fails too.
  testing::AssertionResult agree(const std::function<void()>& body, const std::function<void()>& reference) {
    const std::vector<std::uint8_t> actual = after(body);
    reference();
    if (actual == image) return testing::AssertionSuccess();
    const auto byte = std::ranges::mismatch(actual, image).in1 - actual.begin();
    return testing::AssertionFailure()
           << "byte " << byte << " is " << +actual[byte] << ", not " << +image[byte];
  }

  std::string messages() const {
    std::string all;
    for (const Finding& finding : record.findings) all += finding.kind + ": " + finding.message + "\n";
    return all;
  }

  std::vector<std::uint8_t> image = std::vector<std::uint8_t>(kImage);
  std::mt19937_64 random{910};
};

}  // namespace ascsim
