#pragma once

#include "aclnn/aclnn_base.h"

ASCSIM_ACLNN(aclnnGelu, const aclTensor* self, aclTensor* out);
