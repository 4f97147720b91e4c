#pragma once

#include "aclnn/aclnn_base.h"

ASCSIM_ACLNN(aclnnSub, const aclTensor* self, const aclTensor* other, const aclScalar* alpha, aclTensor* out);
ASCSIM_ACLNN(aclnnSubs, const aclTensor* self, const aclScalar* other, const aclScalar* alpha,
             aclTensor* out);
ASCSIM_ACLNN(aclnnInplaceSub, aclTensor* selfRef, const aclTensor* other, const aclScalar* alpha);
ASCSIM_ACLNN(aclnnInplaceSubs, aclTensor* selfRef, const aclScalar* other, const aclScalar* alpha);
