// High-level functions that spread, pad, pick or generate elements.
#include <numeric>

#include "runtime/advanced/plan.h"
#include "runtime/advanced/rows.h"

namespace ascsim::advanced {
namespace {

using abi::Extent;

// Rows that do not start on blocks can only be written as one run, which `make` computes from their places.
Plan by_places(const Request& request, std::int64_t columns, std::function<void(const Tile&, Places)> make) {
  return {request.extent.rows * columns, kElementGranule,
          [&request, columns, make = std::move(make)](Sequence& sequence, std::int64_t first,
                                                      std::int64_t count) {
            make(sequence.vector(*request.tensors[0], 0).slice(first, count),
                 places(sequence, first, count, columns));
          }};
}

// Bytes cannot be moved on their own, but half holds each of their values.
Tile movable(Tile x) { return size_of(x.type()) == 1 ? converted(std::move(x), DType::fp16) : x; }

void gather_any(const Tile& destination, const Tile& source, Tile indices) {
  if (size_of(source.type()) > 1) return gather(destination, source, std::move(indices));
  assign(destination, gathered(movable(source), std::move(indices)));
}

// The extent is the destination's, and the scalars are the source's rows and columns.
Plan broadcast(const Request& request) {
  const Extent& extent = request.extent;
  const abi::Tensor& source = *request.tensors[1];
  const auto source_rows = static_cast<std::int64_t>(request.scalars[0]);
  const auto source_columns = static_cast<std::int64_t>(request.scalars[1]);
  if ((source_rows != 1 && source_rows != extent.rows) ||
      (source_columns != 1 && source_columns != extent.columns))
    throw Unsupported{"of an axis whose length is not 1"};
  if (size_of(source.type) > 4) throw Unsupported{"of 64-bit elements"};
  if (extent.rows > 1 && extent.columns % per_block(source.type) != 0) {
    return by_places(request, extent.columns, [=](const Tile& destination, Places at) {
      Tile row_start = std::move(at.row) * static_cast<double>(source_rows > 1 ? source_columns : 0);
      gather_any(destination, destination.sequence->vector(source, source_rows * source_columns),
                 source_columns > 1 ? std::move(row_start) + std::move(at.column) : std::move(row_start));
    });
  }
  Plan plan = by_rows(request, [=, &request](const Rows& rows) {
    const Tile destination = rows.of(request.tensors[0]);
    Tile from = rows.sequence.matrix(source, 1, source_columns, source_columns);
    if (source_rows > 1) from = from.part(rows.first, rows.count);
    assign(destination, source_columns == 1 ? spread(movable(from.flat())) : movable(from));
  });
  if (source_columns == 1 && source_rows > 1) plan.granule = per_block(source.type);
  return plan;
}

// The scalars are the columns to add on the left and on the right, and their value.
Plan pad(const Request& request) {
  const Extent& extent = request.extent;
  const auto [left, right, value, unused] = request.scalars;
  const abi::Tensor& source = *request.tensors[1];
  const bool is_aligned = extent.pitch % per_block(source.type) == 0;
  const std::int64_t width =
      is_aligned ? extent.pitch : extent.pitch + static_cast<std::int64_t>(left + right);
  const double begin = is_aligned ? 0 : left;
  const auto columns = static_cast<double>(is_aligned ? extent.columns : extent.pitch);
  if (size_of(source.type) != 2 && size_of(source.type) != 4)
    throw Unsupported{std::string("on ") + name_of(source.type)};
  return by_places(request, width, [=, value = value](const Tile& destination, Places at) {
    const Tile column = std::move(at.column) - begin;
    Tile index = at_least(at_most(column, columns - 1), 0);
    const Condition inside = equals(index - column, 0);
    index = std::move(index) + std::move(at.row) * static_cast<double>(extent.pitch);
    const Tile x =
        gathered(destination.sequence->vector(source, extent.rows * extent.pitch), std::move(index));
    // Select takes floats, and passes their bits unchanged.
    if (size_of(x.type()) == 4) {
      const Tile padding = filled_like(x, value);
      return assign(destination, select(inside, x.as(DType::fp32), padding.as(DType::fp32)).as(x.type()));
    }
    // Every 16 bits are an int16, which float holds exactly.
    const Tile padding = widened(filled_like(x, value).as(DType::int16));
    assign(destination.as(DType::int16), select(inside, widened(x.as(DType::int16)), padding));
  });
}

Plan unpad(const Request& request) {
  const Extent& extent = request.extent;
  return by_places(request, extent.columns, [&](const Tile& destination, Places at) {
    gather_any(destination, destination.sequence->vector(*request.tensors[1], extent.rows * extent.pitch),
               std::move(at.row) * static_cast<double>(extent.pitch) + std::move(at.column));
  });
}

// The scalars are the first value and the step.
Plan arange(const Request& request) {
  const DType type = request.tensors[0]->type;
  if (size_of(type) != 2 && size_of(type) != 4) throw Unsupported{std::string("on ") + name_of(type)};
  return {request.extent.columns, kElementGranule,
          [=, &request](Sequence& sequence, std::int64_t first, std::int64_t count) {
            const Tile destination = sequence.vector(*request.tensors[0], 0).slice(first, count);
            sequence.lend(destination);
            Tile index = sequence.take(is_float(type) ? DType::fp32 : type, 1, count);
            sequence.fill(index, static_cast<double>(first), LaneOp::CreateVecIndex);
            assign(destination, std::move(index) * request.scalars[1] + request.scalars[0]);
          }};
}

Tile mask_values(const Rows& rows, const abi::Tensor& mask, std::int64_t pitch) {
  const Tile tile = rows.sequence.matrix(mask, 0, rows.extent.columns, pitch).part(rows.first, rows.count);
  const int size = size_of(mask.type);
  return widened(tile.as(size == 1 ? DType::uint8 : size == 2 ? DType::int16 : DType::int32));
}

// The scalars are the mask's pitch, the constant, and whether a set mask picks the constant.
void select_by_mask(const Request& request, const Rows& rows) {
  const auto [pitch, constant, set_picks_constant, unused] = request.scalars;
  Tile mask = mask_values(rows, *request.tensors[2], static_cast<std::int64_t>(pitch));
  const Condition keep = set_picks_constant != 0 ? equals(std::move(mask), 0) : differs(std::move(mask), 0);
  assign(rows.of(request.tensors[0]), select(keep, widened(rows.of(request.tensors[1])), constant));
}

// The scalars are the mask's pitch, the share that is kept, and the vendor's mode.
Plan drop_out(const Request& request) {
  const Extent& extent = request.extent;
  const auto pitch = static_cast<std::int64_t>(request.scalars[0]);
  const auto mode = static_cast<int>(request.scalars[2]);
  const bool has_bits = mode == 0 ? pitch < extent.columns : mode > 2;
  const auto store = [&request](const Rows& rows, const Condition& keep) {
    Tile scaled = widened(rows.of(request.tensors[1])) * (1 / request.scalars[1]);
    assign(rows.of(request.tensors[0]), select(keep, std::move(scaled), 0));
  };
  if (!has_bits) {
    return by_rows(request, [=, &request](const Rows& rows) {
      store(rows, differs(mask_values(rows, *request.tensors[2], mode == 2 ? extent.columns : pitch), 0));
    });
  }
  const bool gapless = mode == 3 || pitch * 8 == extent.columns;
  Plan plan = by_rows(request, [=, &request](const Rows& rows) {
    const Tile bits = rows.sequence.vector(*request.tensors[2], 0);
    if (gapless) return store(rows, {bits.slice(rows.first * extent.columns / 8, 0)});
    for (std::int64_t row = rows.first; row < rows.first + rows.count; ++row)
      store({rows.sequence, rows.extent, row, 1}, {bits.slice(row * pitch, 0)});
  });
  // The bits of a piece start on a block.
  if (gapless) plan.granule = 8 * kBlockBytes / std::gcd(8 * kBlockBytes, extent.columns);
  return plan;
}

}  // namespace

std::optional<Plan> plan_layout(const Request& request) {
  switch (request.routine) {
    case Routine::Broadcast: return broadcast(request);
    case Routine::Pad: return pad(request);
    case Routine::UnPad: return unpad(request);
    case Routine::Arange: return arange(request);
    case Routine::Select:
      require_floats(*request.tensors[0]);
      return by_rows(request, [&](const Rows& rows) { select_by_mask(request, rows); });
    case Routine::DropOut: require_floats(*request.tensors[0]); return drop_out(request);
    default: return std::nullopt;
  }
}

}  // namespace ascsim::advanced
