#pragma once

#include "aclnn/aclnn_base.h"

ASCSIM_ACLNN(aclnnAbs, const aclTensor* self, aclTensor* out);
