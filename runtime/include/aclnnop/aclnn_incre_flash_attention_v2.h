#pragma once

#include "aclnn/aclnn_base.h"

ASCSIM_ACLNN(aclnnIncreFlashAttentionV2, const aclTensor* query, const aclTensorList* key,
             const aclTensorList* value, const aclTensor* pseShift, const aclTensor* attenMask,
             const aclIntArray* actualSeqLengths, const aclTensor* dequantScale1,
             const aclTensor* quantScale1, const aclTensor* dequantScale2, const aclTensor* quantScale2,
             const aclTensor* quantOffset2, int64_t numHeads, double scaleValue, char* inputLayout,
             int64_t numKeyValueHeads, const aclTensor* attentionOut);
