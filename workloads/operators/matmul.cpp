#include <algorithm>

#include "runtime/session.h"
#include "workloads/operators/matmul_reference.h"
#include "workloads/operators/matmul_tiling.h"
#include "workloads/operators/support.h"

namespace ascsim {
namespace {

TensorType infer(const Call& call) {
  const TensorType& a = call.inputs()[0];
  const TensorType& b = call.inputs()[1];
  if (a.shape.size() != 2 || b.shape.size() != 2 || a.shape[1] != b.shape[0]) {
    refuse_pair(call, a, b, "the shapes must be MxK and KxN, also with trans_a or trans_b");
  }
  // Fixpipe holds the length of a row of C in 32 bits.
  constexpr std::int64_t kLongestRow = std::numeric_limits<std::uint32_t>::max();
  if (b.shape[1] > kLongestRow) refuse_pair(call, a, b, "N must be at most " + std::to_string(kLongestRow));
  return {{a.shape[0], b.shape[1]}, a.dtype};
}

kernels::MatmulProblem problem_of(const Call& call) {
  const Shape& c = call.output().shape;
  return {c[0], c[1], call.inputs()[0].shape[1], call.flag("trans_a"), call.flag("trans_b")};
}

Plan plan(const Call& call) {
  const kernels::MatmulProblem problem = problem_of(call);
  if (problem.m == 0 || problem.n == 0 || problem.k == 0) return plan_zeros(call);
  const Chip& chip = Session::chip();
  const std::int64_t cores = available_cores(call, CoreKind::cube);
  const kernels::MatmulTiling tiling = tile_matmul(problem, chip, cores);
  const std::int64_t tiles = ceil_div(problem.m, tiling.base_m) * ceil_div(problem.n, tiling.base_n);
  const std::int64_t blocks = std::min(tiles, cores);
  return {.tiling = {{"baseM", tiling.base_m},
                     {"baseN", tiling.base_n},
                     {"baseK", tiling.base_k},
                     {"stepK", tiling.chunk_k / tiling.base_k},
                     {"band", tiling.band},
                     {"tilesPerCore", ceil_div(tiles, blocks)},
                     {"usedCoreNum", blocks}},
          .launch = [problem, tiling, blocks, a_is_nz = chip.cube.a_is_nz, dtype = call.output().dtype](
                        const Operands& operands, void* stream) {
            return launch_with(kernels::kMatmul, blocks, stream,
                               kernels::MatmulArguments{operands.inputs[0], operands.inputs[1],
                                                        operands.output, problem, tiling, a_is_nz, dtype});
          }};
}

Verdict verify(const Call& call, HostInputs inputs, const void* output) {
  return verify_product(problem_of(call), call.output().dtype, inputs[0], inputs[1], output);
}

}  // namespace

Operator matmul_operator() {
  return {.name = "matmul",
          .summary = "The product of an MxK and a KxN matrix, summed in fp32",
          .inputs = {{"a"}, {"b"}},
          .attributes = {{"trans_a", false, "a is stored transposed; its shape is still given as MxK"},
                         {"trans_b", false, "b is stored transposed; its shape is still given as KxN"}},
          .dtypes = {DType::fp16, DType::bf16},
          .infer = infer,
          .plan = plan,
          .verify = verify};
}

}  // namespace ascsim
