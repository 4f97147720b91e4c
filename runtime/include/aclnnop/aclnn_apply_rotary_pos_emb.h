#pragma once

#include "aclnn/aclnn_base.h"

ASCSIM_ACLNN(aclnnApplyRotaryPosEmb, aclTensor* queryRef, aclTensor* keyRef, const aclTensor* cos,
             const aclTensor* sin, int64_t layout);
