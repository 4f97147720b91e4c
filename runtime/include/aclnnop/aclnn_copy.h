#pragma once

#include "aclnn/aclnn_base.h"

ASCSIM_ACLNN(aclnnInplaceCopy, aclTensor* selfRef, const aclTensor* src);
