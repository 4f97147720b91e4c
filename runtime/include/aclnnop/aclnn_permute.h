#pragma once

#include "aclnn/aclnn_base.h"

ASCSIM_ACLNN(aclnnPermute, const aclTensor* self, const aclIntArray* dims, aclTensor* out);
