#pragma once

#include "aclnn/aclnn_base.h"

ASCSIM_ACLNN(aclnnSilu, const aclTensor* self, aclTensor* out);
