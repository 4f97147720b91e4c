#pragma once

#include "aclnn/aclnn_base.h"

ASCSIM_ACLNN(aclnnRotaryPositionEmbedding, const aclTensor* x, const aclTensor* cos, const aclTensor* sin,
             int64_t mode, aclTensor* out);
