#pragma once

#include "aclnn/aclnn_base.h"

ASCSIM_ACLNN(aclnnSwiGlu, const aclTensor* x, int64_t dim, const aclTensor* out);
