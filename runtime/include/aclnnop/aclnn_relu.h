#pragma once

#include "aclnn/aclnn_base.h"

ASCSIM_ACLNN(aclnnRelu, const aclTensor* self, const aclTensor* out);
ASCSIM_ACLNN(aclnnInplaceRelu, aclTensor* selfRef);
