#pragma once

#include "aclnn/aclnn_base.h"

ASCSIM_ACLNN(aclnnSoftmax, const aclTensor* self, int64_t dim, aclTensor* out);
