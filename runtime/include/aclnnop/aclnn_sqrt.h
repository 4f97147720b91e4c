#pragma once

#include "aclnn/aclnn_base.h"

ASCSIM_ACLNN(aclnnSqrt, const aclTensor* self, aclTensor* out);
ASCSIM_ACLNN(aclnnInplaceSqrt, aclTensor* selfRef);
