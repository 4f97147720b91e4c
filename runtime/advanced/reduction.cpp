// Reductions and running sums along one axis of a matrix.
#include "runtime/advanced/plan.h"
#include "runtime/advanced/rows.h"

namespace ascsim::advanced {
namespace {

struct Combination {
  LaneOp op;
  ReduceType type;
  bool averages = false;
};

std::optional<Combination> combination_of(Routine routine) {
  using enum Routine;
  switch (routine) {
    case Sum:
    case ReduceSum: return {{LaneOp::Add, ReduceType::SUM}};
    case Mean:
    case ReduceMean: return {{LaneOp::Add, ReduceType::SUM, true}};
    case ReduceAny:
    case ReduceMax: return {{LaneOp::Max, ReduceType::MAX}};
    case ReduceAll:
    case ReduceMin: return {{LaneOp::Min, ReduceType::MIN}};
    case ReduceProd: return {{LaneOp::Mul}};
    default: return std::nullopt;
  }
}

// Each element combined with all before it in its row, by doubling the distance. Rows have no gaps.
Tile scanned(LaneOp op, const Tile& x, std::int64_t columns) {
  const Tile column = places(*x.sequence, 0, x.extent(), x.columns).column;
  Tile total = x.flat();
  for (std::int64_t distance = 1; distance < columns; distance *= 2) {
    Tile earlier = gathered(total, at_least(counting(*x.sequence, -distance, x.extent()), 0));
    earlier =
        select(column > static_cast<double>(distance) - 0.5, std::move(earlier), op == LaneOp::Mul ? 1 : 0);
    total = apply(op, std::move(total), std::move(earlier));
  }
  return total.reshaped(x.rows, x.columns, x.columns);
}

Tile reduced_rows(const Combination& combination, const Rows& rows, const Tile& x) {
  const std::int64_t columns = rows.extent.columns;
  if (combination.op == LaneOp::Mul) {
    const Tile products = scanned(LaneOp::Mul, x, columns);
    return gathered(products, counting(rows.sequence, 0, x.rows) * static_cast<double>(x.pitch) +
                                  static_cast<double>(columns - 1));
  }
  Tile values = rows.sequence.take(DType::fp32, 1, x.rows);
  reduce_rows(combination.type, values, rows.unpadded(x));
  return values;
}

// A piece is a block's worth of results or more. The first scalar says whether to combine the rows.
Plan reduction(const Request& request, const Combination& combination) {
  const DType type = request.tensors[0]->type;
  if (type != DType::uint8) require_floats(*request.tensors[0]);
  const abi::Extent& extent = request.extent;
  const bool down = request.scalars[0] != 0;
  const std::int64_t length = down ? extent.rows : extent.columns;
  return {length == 0 ? 0
          : down      ? extent.columns
                      : extent.rows,
          per_block(type),
          [=, &request, &extent](Sequence& sequence, std::int64_t first, std::int64_t count) {
            const Tile destination = sequence.vector(*request.tensors[0], 0).slice(first, count);
            const Rows rows{sequence, extent, down ? 0 : first, down ? extent.rows : count};
            const Tile x =
                widened(down ? rows.of(request.tensors[1]).slice(first, count) : rows.of(request.tensors[1]));
            if (request.tensors[0]->address != request.tensors[1]->address) sequence.lend(destination);
            Tile result = down ? reduced_columns(combination.op, x) : reduced_rows(combination, rows, x);
            if (combination.averages) result = std::move(result) * (1.0 / static_cast<double>(length));
            assign(destination, result);
          }};
}

// The third tensor, if any, gets the last row.
Plan running_sum(const Request& request) {
  require_floats(*request.tensors[0]);
  const abi::Extent& extent = request.extent;
  const abi::Tensor* last_row = request.tensors[2];
  if (request.scalars[0] == 0) {
    return by_rows(request, [=, &request](const Rows& rows) {
      const Tile sums = scanned(LaneOp::Add, widened(rows.of(request.tensors[1])), extent.columns);
      assign(rows.of(request.tensors[0]), sums);
      if (last_row != nullptr && rows.first + rows.count == extent.rows)
        assign(rows.sequence.vector(*last_row, extent.columns), sums.part(sums.rows - 1, 1));
    });
  }
  return {extent.rows > 0 ? extent.columns : 0, kElementGranule,
          [=, &request](Sequence& sequence, std::int64_t first, std::int64_t count) {
            const auto row_of = [&](const abi::Tensor* tensor, std::int64_t row) {
              return Rows{sequence, extent, row, 1}.of(tensor).slice(first, count);
            };
            Tile total;
            for (std::int64_t row = 0; row < extent.rows; ++row) {
              Tile next = widened(row_of(request.tensors[1], row));
              total = row == 0 ? std::move(next) : std::move(total) + std::move(next);
              assign(row_of(request.tensors[0], row), total);
            }
            if (last_row != nullptr) assign(row_of(last_row, 0), total);
          }};
}

}  // namespace

std::optional<Plan> plan_reduction(const Request& request) {
  if (request.routine == Routine::CumSum) return running_sum(request);
  const std::optional<Combination> combination = combination_of(request.routine);
  if (!combination) return std::nullopt;
  return reduction(request, *combination);
}

}  // namespace ascsim::advanced
