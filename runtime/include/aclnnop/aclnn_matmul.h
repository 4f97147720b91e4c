#pragma once

#include "aclnn/aclnn_base.h"

ASCSIM_ACLNN(aclnnMatmul, const aclTensor* self, const aclTensor* mat2, aclTensor* out, int8_t cubeMathType);
