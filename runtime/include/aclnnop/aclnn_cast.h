#pragma once

#include "aclnn/aclnn_base.h"

ASCSIM_ACLNN(aclnnCast, const aclTensor* self, aclDataType dtype, aclTensor* out);
