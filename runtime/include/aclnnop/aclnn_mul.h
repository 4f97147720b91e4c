#pragma once

#include "aclnn/aclnn_base.h"

ASCSIM_ACLNN(aclnnMul, const aclTensor* self, const aclTensor* other, aclTensor* out);
ASCSIM_ACLNN(aclnnMuls, const aclTensor* self, const aclScalar* other, aclTensor* out);
ASCSIM_ACLNN(aclnnInplaceMul, aclTensor* selfRef, const aclTensor* other);
ASCSIM_ACLNN(aclnnInplaceMuls, aclTensor* selfRef, const aclScalar* other);
