#pragma once

#include "aclnn/aclnn_base.h"

ASCSIM_ACLNN(aclnnExp, const aclTensor* self, aclTensor* out);
ASCSIM_ACLNN(aclnnInplaceExp, aclTensor* selfRef);
