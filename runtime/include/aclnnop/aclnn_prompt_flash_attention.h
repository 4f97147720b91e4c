#pragma once

#include "aclnn/aclnn_base.h"

ASCSIM_ACLNN(aclnnPromptFlashAttention, const aclTensor* query, const aclTensor* key, const aclTensor* value,
             const aclTensor* pseShift, const aclTensor* attenMask, const aclIntArray* actualSeqLengths,
             int64_t numHeads, double scaleValue, int64_t preTokens, int64_t nextTokens, char* inputLayout,
             int64_t numKeyValueHeads, const aclTensor* attentionOut);
