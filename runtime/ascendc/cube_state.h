#pragma once

#include <array>
#include <memory>
#include <vector>

#include "ascendc/fixpipe.h"
#include "ascendc/load_image.h"
#include "ascendc/mmad.h"

namespace ascsim::matmul {
class Engine;
class Client;
}  // namespace ascsim::matmul

namespace ascsim::ascendc {

// The registers that steer the cube core's instructions, and what the Matmul object keeps on a core.
struct CubeState {
  std::array<abi::FeatureMap, 2> feature_maps;
  std::uint64_t image_padding = 0;
  AscendC::LoadDataRepeatParam image_repeat;

  bool hf32 = false;
  abi::Hf32Ties hf32_ties{};
  // A quarter of a byte for each byte of L0B. It is written and read along with that byte, and never alone.
  std::shared_ptr<std::vector<std::byte>> sparse_indices;

  std::uint64_t factor = 0;
  abi::Tensor factors;
  AscendC::Nz2NdParams matrices;

  std::shared_ptr<matmul::Engine> engine;
  std::shared_ptr<matmul::Client> client;

  void forget_block() {
    hf32 = false;
    image_repeat = {};
    engine.reset();
    client.reset();
  }
};

}  // namespace ascsim::ascendc
