#pragma once

#include "aclnn/aclnn_base.h"

ASCSIM_ACLNN(aclnnCat, const aclTensorList* tensors, int64_t dim, aclTensor* out);
