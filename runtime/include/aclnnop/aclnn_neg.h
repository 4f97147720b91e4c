#pragma once

#include "aclnn/aclnn_base.h"

ASCSIM_ACLNN(aclnnNeg, const aclTensor* self, aclTensor* out);
ASCSIM_ACLNN(aclnnInplaceNeg, aclTensor* selfRef);
