// What host tiling code may ask about the chip. The answers come from the chip file.
#ifndef ASCSIM_TILING_PLATFORM_PLATFORM_ASCENDC_H
#define ASCSIM_TILING_PLATFORM_PLATFORM_ASCENDC_H

#include <cstdint>

enum class NpuArch : uint32_t {
  DAV_1001 = 1001,
  DAV_2002 = 2002,
  DAV_2201 = 2201,
  DAV_3002 = 3002,
  DAV_3510 = 3510
};

namespace fe {
class PlatFormInfos;
}

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class SocVersion {
  ASCEND910,
  ASCEND910B,
  ASCEND310P,
  ASCEND310B,
  ASCEND950,
  ASCEND910_93,
  RESERVED_VERSION
};
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };

class PlatformAscendC {
 public:
  explicit PlatformAscendC(fe::PlatFormInfos* /*unused*/) {}

  // The counts follow the core limit of the calling thread's device.
  uint32_t GetCoreNumAic() const;
  uint32_t GetCoreNumAiv() const;
  uint32_t GetCoreNum() const { return GetCoreNumAiv(); }
  uint32_t GetCoreNumVector() const { return 0; }
  uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cubes, uint32_t vectors) const;
  uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cubes, uint32_t vectors) const {
    return CalcTschNumBlocks(slices, cubes, vectors);
  }

  void GetCoreMemSize(const CoreMemType& memory, uint64_t& bytes) const;
  // One vector core's share of L2 or HBM; 0 for the others.
  void GetCoreMemBw(const CoreMemType& memory, uint64_t& bytes_per_cycle) const;
  void ReserveLocalMemory(ReservedSize size) { reserved_ub_ = 8192U << static_cast<int>(size); }
  uint32_t GetLibApiWorkSpaceSize() const { return 16U << 20; }

  NpuArch GetCurNpuArch() const;
  // An A3 answers as a 910B, as the vendor documents.
  SocVersion GetSocVersion() const {
    return GetCurNpuArch() < NpuArch::DAV_3510 ? SocVersion::ASCEND910B : SocVersion::ASCEND950;
  }
  uint32_t GetVecRegLen() const { return GetCurNpuArch() < NpuArch::DAV_3510 ? 0 : 256; }

 private:
  uint32_t reserved_ub_ = 0;
};

class PlatformAscendCManager {
 public:
  // Programs name a SoC when they have no device to ask. Here there always is one, and it answers.
  static PlatformAscendC* GetInstance(const char* soc = nullptr);
};

}  // namespace platform_ascendc

#endif
