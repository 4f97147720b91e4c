#pragma once

#include "aclnn/aclnn_base.h"

ASCSIM_ACLNN(aclnnLayerNorm, const aclTensor* input, const aclIntArray* normalizedShape,
             const aclTensor* weightOptional, const aclTensor* biasOptional, double eps, aclTensor* out,
             aclTensor* meanOutOptional, aclTensor* rstdOutOptional);
ASCSIM_ACLNN(aclnnLayerNormWithImplMode, const aclTensor* input, const aclIntArray* normalizedShape,
             const aclTensor* weightOptional, const aclTensor* biasOptional, double eps, aclTensor* out,
             aclTensor* meanOutOptional, aclTensor* rstdOutOptional, int32_t implMode);
