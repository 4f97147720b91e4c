// What every aclnnop/ header shares.
#ifndef ASCSIM_ACLNN_BASE_H
#define ASCSIM_ACLNN_BASE_H

#include "aclnn/acl_meta.h"

extern "C" aclnnStatus aclnnInit(const char* configPath);
extern "C" aclnnStatus aclnnFinalize();

// Declares both phases of an operator, given the parameters that the first one starts with.
#define ASCSIM_ACLNN(name, ...)                                                                 \
  extern "C" aclnnStatus name##GetWorkspaceSize(__VA_ARGS__, uint64_t* workspaceSize,           \
                                                aclOpExecutor** executor);                      \
  extern "C" aclnnStatus name(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, \
                              aclrtStream stream)

#endif
