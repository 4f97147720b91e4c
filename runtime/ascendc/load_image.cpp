// LoadData as image to column: each row of the result is what the filter covers at one position.
#include "ascendc/load_image.h"

#include <cstring>
#include <numeric>

#include "runtime/ascendc/move.h"
#include "runtime/ascendc/window.h"

namespace ascsim::abi {
namespace {

using ascendc::Call;
using ascendc::kFractalRows;
using ascendc::Window;

// One direction of the image.
struct Axis {
  std::int64_t size, before, after, filter, stride, dilation;

  std::int64_t positions() const {
    return std::max<std::int64_t>(size + before + after - (filter - 1) * dilation - 1, 0) / stride + 1;
  }
  std::int64_t pixel(std::int64_t position, std::int64_t tap) const {
    return position * stride + tap * dilation - before;
  }
  bool is_identity() const { return filter == 1 && stride == 1 && before == 0 && after == 0; }
};

// The rows, or the bytes of each row, that are taken: equal stretches, `stride` apart.
struct Stretches {
  std::int64_t first, length, count = 1, stride = 0;

  std::int64_t total() const { return length * count; }
  std::int64_t at(std::int64_t index) const { return first + index / length * stride + index % length; }
};

// Channels lie in planes of 32 B a pixel; those left over make a last, narrower plane.
struct Image {
  Axis down, across;
  Bytes channels;

  std::int64_t pixels() const { return down.size * across.size; }

  // Where byte `column` of a row of the result lies, or nothing for padding.
  std::optional<Bytes> find(std::int64_t row, Bytes column) const {
    const std::int64_t taps = down.filter * across.filter;
    if (column >= taps * channels) return std::nullopt;
    const std::int64_t plane = column / (taps * kBlockBytes);
    const Bytes depth = std::min(kBlockBytes, channels - plane * kBlockBytes);
    const Bytes within = column % (taps * kBlockBytes);
    const std::int64_t y = down.pixel(row / across.positions(), within / depth / across.filter);
    const std::int64_t x = across.pixel(row % across.positions(), within / depth % across.filter);
    if (y < 0 || y >= down.size || x < 0 || x >= across.size) return std::nullopt;
    return plane * pixels() * kBlockBytes + (y * across.size + x) * depth + within % depth;
  }
};

// The chosen part of the result, as an Nz matrix.
std::vector<std::byte> unfold(const std::byte* pixels, const Image& image, const Stretches& rows,
                              const Stretches& columns, std::uint64_t padding, int element_size) {
  const Bytes width = round_up(columns.total(), kBlockBytes);
  std::vector<std::byte> matrix(rows.total() * width);
  ascendc::fill_elements(matrix.data(), std::ssize(matrix), padding, element_size);
  const Bytes piece = std::gcd(std::gcd(image.channels, columns.first), kBlockBytes);
  for (Bytes column = 0; column < columns.total(); column += piece) {
    std::byte* top = &matrix[round_down(column, kBlockBytes) * rows.total() + column % kBlockBytes];
    for (std::int64_t row = 0; row < rows.total(); ++row) {
      if (const auto found = image.find(rows.at(row), columns.at(column)))
        std::memcpy(top + row * kBlockBytes, pixels + *found, piece);
    }
  }
  return matrix;
}

void load(const Call& call, const Tensor& destination, const Tensor& source, const ImageLoad& params) {
  if (params.enSmallK) call.unsupported("LoadData with enSmallK");
  const ascendc::CubeState& state = call.state.cube;
  const FeatureMap& map = state.feature_maps[params.fMatrixCtrl ? 1 : 0];
  const auto bytes_of = [&](std::int64_t elements) { return ceil_div(elements * bits_of(source.type), 8); };
  const auto axis = [](int size, int before, int after, int filter, bool large, int stride, int dilation) {
    return Axis{size, before, after, filter + (large ? 256 : 0), std::max(stride, 1), std::max(dilation, 1)};
  };
  const Image image{axis(map.height, map.top, map.bottom, params.filterH, params.filterSizeH, params.strideH,
                         params.dilationFilterH),
                    axis(map.width, map.left, map.right, params.filterW, params.filterSizeW, params.strideW,
                         params.dilationFilterW),
                    bytes_of(params.channelSize)};
  if (image.pixels() * image.channels * image.down.filter * image.across.filter == 0) return;

  Stretches rows{params.mStartPt, params.mExtension};
  Stretches columns{bytes_of(params.kStartPt), bytes_of(params.kExtension)};
  const AscendC::LoadDataRepeatParam& repeat = state.image_repeat;
  if (repeat.repeatTime != 1) {
    Stretches& repeated = repeat.repeatMode == 0 ? rows : columns;
    const std::int64_t unit = repeat.repeatMode == 0 ? kFractalRows : kBlockBytes;
    repeated = {repeated.first, round_up(repeated.length, unit), repeat.repeatTime,
                repeat.repeatStride * unit};
  }

  Window window{source.type, rows.total(), columns.total() * 8 / bits_of(source.type),
                rows.total() * kBlockBytes, params.enTranspose || call.space_in(destination) == Space::l0b};
  ascendc::Placement placement = placement_in(call, destination, window);
  if (call.chip().cube.a_is_nz && repeat.dstStride != 0) placement.across = repeat.dstStride;

  const bool is_matrix = image.down.is_identity() && image.across.is_identity() && repeat.repeatTime == 1 &&
                         rows.first + rows.length <= image.pixels() && columns.first % kBlockBytes == 0 &&
                         columns.first + columns.length <= round_down(image.channels, kBlockBytes);
  if (is_matrix) {
    window.group_stride = image.pixels() * kBlockBytes;
    return load_window(call, destination, placement, source,
                       columns.first * image.pixels() + rows.first * kBlockBytes, window);
  }
  Operand from = call.operand(source, Access::read, image.pixels() * image.channels);
  from.indexed = true;
  const ascendc::Move move = make_move(call, "LoadData", destination,
                                       placed_operand(call, destination, window, placement), source, from);
  call.unit.issue(move.instruction, [=, padding = state.image_padding](const OperandData& data) {
    const std::vector<std::byte> matrix =
        unfold(data[1], image, rows, columns, padding, size_of(window.type));
    place_window(data[0], matrix.data(), window, placement);
  });
}

}  // namespace

void load_image(const Tensor& destination, const Tensor& source, const ImageLoad& params,
                std::uint64_t padding, AscendC::IsResetLoad3dConfig sets) {
  const Call call = ASCSIM_CALL();
  if (sets.isSetFMatrix) {
    const auto& [left, right, top, bottom] = params.padList;
    call.cube_registers().feature_maps[params.fMatrixCtrl ? 1 : 0] = {params.l1H, params.l1W, left,
                                                                      right,      top,        bottom};
  }
  if (sets.isSetPadding) call.cube_registers().image_padding = padding;
  load(call, destination, source, params);
}

void load_image(const Tensor& destination, const Tensor& source,
                const AscendC::LoadData3DParamsV2Pro& params) {
  const auto extent = std::bit_cast<std::array<std::uint16_t, 4>>(params.extConfig);
  const auto filter = std::bit_cast<std::array<std::uint8_t, 8>>(params.filterConfig);
  load(ASCSIM_CALL(), destination, source,
       {{},
        0,
        0,
        params.channelSize,
        extent[0],
        extent[1],
        extent[2],
        extent[3],
        filter[0],
        filter[1],
        filter[2],
        filter[3],
        filter[4],
        filter[5],
        params.enTranspose,
        params.enSmallK,
        params.filterSizeW,
        params.filterSizeH,
        params.fMatrixCtrl});
}

void set_feature_map(const FeatureMap& map, AscendC::FmatrixMode which) {
  ASCSIM_CALL().cube_registers().feature_maps[which == AscendC::FmatrixMode::FMATRIX_LEFT ? 0 : 1] = map;
}

void set_image_padding(std::uint64_t value) { ASCSIM_CALL().cube_registers().image_padding = value; }

void set_image_repeat(const AscendC::LoadDataRepeatParam& repeat) {
  ASCSIM_CALL().cube_registers().image_repeat = repeat;
}

}  // namespace ascsim::abi
