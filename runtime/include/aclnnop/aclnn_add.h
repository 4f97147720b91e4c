#pragma once

#include "aclnn/aclnn_base.h"

ASCSIM_ACLNN(aclnnAdd, const aclTensor* self, const aclTensor* other, const aclScalar* alpha, aclTensor* out);
ASCSIM_ACLNN(aclnnAdds, const aclTensor* self, const aclScalar* other, const aclScalar* alpha,
             aclTensor* out);
ASCSIM_ACLNN(aclnnInplaceAdd, const aclTensor* selfRef, const aclTensor* other, const aclScalar* alpha);
ASCSIM_ACLNN(aclnnInplaceAdds, const aclTensor* selfRef, const aclScalar* other, const aclScalar* alpha);
