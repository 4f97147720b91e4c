// Host functions that compute tilings.
#ifndef ASCSIM_TILING_TILING_API_H
#define ASCSIM_TILING_TILING_API_H

// Programs print with std::cout and count on this header for it.
#include <iostream>

#include "kernel_tiling/kernel_tiling.h"
#include "register/tilingdata_base.h"
#include "securec.h"
#include "tiling/matmul_tiling.h"
#include "tiling/platform/platform_ascendc.h"
#include "tiling/vector_tiling.h"

#endif
