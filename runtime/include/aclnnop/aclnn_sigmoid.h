#pragma once

#include "aclnn/aclnn_base.h"

ASCSIM_ACLNN(aclnnSigmoid, const aclTensor* self, aclTensor* out);
ASCSIM_ACLNN(aclnnInplaceSigmoid, aclTensor* selfRef);
