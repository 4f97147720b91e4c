#pragma once

#include "aclnn/aclnn_base.h"

ASCSIM_ACLNN(aclnnIncreFlashAttention, const aclTensor* query, const aclTensorList* key,
             const aclTensorList* value, const aclTensor* pseShift, const aclTensor* attenMask,
             const aclIntArray* actualSeqLengths, int64_t numHeads, double scaleValue, char* inputLayout,
             int64_t numKeyValueHeads, const aclTensor* attentionOut);
