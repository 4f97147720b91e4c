#pragma once

#include "aclnn/aclnn_base.h"

ASCSIM_ACLNN(aclnnMaximum, const aclTensor* self, const aclTensor* other, aclTensor* out);
