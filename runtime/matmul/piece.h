#pragma once

#include "lib/matmul/state.h"
#include "runtime/ascendc/window.h"
#include "sim/units.h"

// The Matmul object: docs/matmul.md describes its schedule.
namespace ascsim::matmul {

using Problem = abi::MatmulProblem;

// A stretch of M, N or K.
struct Span {
  std::int64_t first = 0, count = 0;

  // The `index`-th stretch of `length` out of `total`.
  static Span part(std::int64_t index, std::int64_t length, std::int64_t total) {
    return {index * length, std::min(length, total - index * length)};
  }
  bool operator==(const Span&) const = default;
};

struct Tile {
  Span rows, columns;
};

inline int tiles_in(const TCubeTiling& tiling) {
  if (std::min({tiling.singleCoreM, tiling.singleCoreN, tiling.singleCoreK}) <= 0) return 0;
  return static_cast<int>(ceil_div(tiling.singleCoreM, tiling.baseM) *
                          ceil_div(tiling.singleCoreN, tiling.baseN));
}

inline Tile tile_at(const TCubeTiling& tiling, int index) {
  const std::int64_t down = ceil_div(tiling.singleCoreM, tiling.baseM);
  const std::int64_t across = ceil_div(tiling.singleCoreN, tiling.baseN);
  const bool down_first = tiling.iterateOrder == 0;
  return {Span::part(down_first ? index % down : index / across, tiling.baseM, tiling.singleCoreM),
          Span::part(down_first ? index / down : index % across, tiling.baseN, tiling.singleCoreN)};
}

inline abi::Tensor advanced(abi::Tensor tensor, std::int64_t elements) {
  tensor.address += elements * bits_of(tensor.type) / 8;
  return tensor;
}

// How many columns of C are written for so many computed.
inline std::int64_t padded_columns(const Problem& problem, std::int64_t columns) {
  const int size = size_of(problem.c.tensor.type);
  if (problem.c.format == CubeFormat::NZ) return round_up(columns, problem.split_channels ? 8 : 16);
  return problem.c.format == CubeFormat::ND_ALIGN ? round_up(columns, 32 / size) : columns;
}

// Where the tiles of a piece go.
struct Target {
  enum class Arrangement : std::uint8_t {
    in_matrix,  // at its place in the whole C
    in_piece,   // at its place in a matrix the size of the piece
    at_start,
    in_turn  // one after another, each with the room of a full tile
  };
  abi::Tensor tensor;
  Arrangement arrangement{};
  std::uint8_t atomic = 0;
};

// One thing for the cube core to do.
struct Order {
  enum class Verb : std::uint8_t { compute_tile, deliver_tile, whole_piece, finish_reading, leave };
  Verb verb{};
  int tile = 0;
  bool accumulate = false;
  bool keeps_tile = false;  // in L0C, for a further order
  Target target;            // for compute_tile, a tensor in L0C or none
  abi::MatmulBatches batches;
};

// Of an ND input with so many columns.
inline std::int64_t row_pitch(const abi::MatmulMatrix& matrix, std::int64_t columns) {
  return matrix.is_local ? round_up(columns, ascendc::fractal_width(matrix.tensor.type)) : columns;
}

}  // namespace ascsim::matmul
