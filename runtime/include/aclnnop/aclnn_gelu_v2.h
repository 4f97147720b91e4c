#pragma once

#include "aclnn/aclnn_base.h"

ASCSIM_ACLNN(aclnnGeluV2, const aclTensor* x, int64_t approximate, aclTensor* y);
