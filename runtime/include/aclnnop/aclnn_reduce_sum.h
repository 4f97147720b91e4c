#pragma once

#include "aclnn/aclnn_base.h"

ASCSIM_ACLNN(aclnnReduceSum, const aclTensor* self, const aclIntArray* dims, bool keepDims, aclDataType dtype,
             aclTensor* out);
