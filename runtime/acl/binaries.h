#pragma once

#include "acl/acl.h"
#include "ascsim/launch.h"

namespace ascsim::acl {

// The one that this kernel was last launched by, or else a new one. Call it under the runtime's lock.
aclrtFuncHandle function_handle_of(const Kernel& kernel);

}  // namespace ascsim::acl
