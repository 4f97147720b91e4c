// Where a block runs, the core's state, and the scalar cache.
#ifndef ASCSIM_ASCENDC_SYSTEM_H
#define ASCSIM_ASCENDC_SYSTEM_H

#include "ascendc/tensor.h"

namespace ascsim::abi {

enum class Query : uint8_t { block, blocks, index_among_kind, sub_block, sub_blocks, is_cube, system_cycle };

int64_t query(Query what);
void reset_core_state();
// The line at the tensor's start, or with null all lines.
void flush_scalar_cache(const Tensor* tensor);

}  // namespace ascsim::abi

// The compiler driver compiles device code once per kind of core if it names g_coreType. Code built without
// the driver asks at run time.
#ifdef ASCSIM_CORE_TYPE
constexpr int32_t g_coreType = ASCSIM_CORE_TYPE;
#define ASCSIM_ON_CORE(condition) constexpr(condition)
#else
#define g_coreType (AscendC::AIV - ascsim::abi::query(ascsim::abi::Query::is_cube))
#define ASCSIM_ON_CORE(condition) (condition)
#endif
#define ASCEND_IS_AIC ASCSIM_ON_CORE(g_coreType == AscendC::AIC)
#define ASCEND_IS_AIV ASCSIM_ON_CORE(g_coreType == AscendC::AIV)
#define ASCEND_IS_NOT_AIC ASCSIM_ON_CORE(g_coreType != AscendC::AIC)
#define ASCEND_IS_NOT_AIV ASCSIM_ON_CORE(g_coreType != AscendC::AIV)

namespace AscendC {

constexpr int32_t MIX = 0, AIC = 1, AIV = 2;

constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr uint16_t ONE_REPEAT_BYTE_SIZE = 256;
constexpr uint8_t DEFAULT_BLK_STRIDE = 1;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
constexpr int32_t DEFAULT_C0_SIZE = 32;
constexpr int32_t BLOCK_CUBE = 16;
constexpr uint8_t MAX_REPEAT_TIMES = 255;

ASCSIM_INLINE int64_t GetBlockIdx() { return ascsim::abi::query(ascsim::abi::Query::index_among_kind); }
ASCSIM_INLINE int64_t GetBlockNum() { return ascsim::abi::query(ascsim::abi::Query::blocks); }
ASCSIM_INLINE int64_t GetSubBlockIdx() { return ascsim::abi::query(ascsim::abi::Query::sub_block); }
ASCSIM_INLINE int64_t GetSubBlockNum() { return ascsim::abi::query(ascsim::abi::Query::sub_blocks); }
ASCSIM_INLINE int64_t GetTaskRatio() { return GetSubBlockNum(); }
ASCSIM_INLINE int64_t GetSystemCycle() { return ascsim::abi::query(ascsim::abi::Query::system_cycle); }
ASCSIM_INLINE void InitSocState() { ascsim::abi::reset_core_state(); }

enum class CacheLine : uint64_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint64_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

template <typename T, CacheLine kLines, DcciDst kWhere = DcciDst::CACHELINE_OUT,
          template <typename> class Tensor>
ASCSIM_INLINE void DataCacheCleanAndInvalid(const Tensor<T>& tensor) {
  ascsim::abi::flush_scalar_cache(kLines == CacheLine::SINGLE_CACHE_LINE ? &tensor.raw : nullptr);
}

}  // namespace AscendC

#endif
