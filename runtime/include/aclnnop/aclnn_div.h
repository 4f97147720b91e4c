#pragma once

#include "aclnn/aclnn_base.h"

ASCSIM_ACLNN(aclnnDiv, const aclTensor* self, const aclTensor* other, aclTensor* out);
ASCSIM_ACLNN(aclnnDivs, const aclTensor* self, const aclScalar* other, aclTensor* out);
ASCSIM_ACLNN(aclnnInplaceDiv, aclTensor* selfRef, const aclTensor* other);
ASCSIM_ACLNN(aclnnInplaceDivs, aclTensor* selfRef, const aclScalar* other);
