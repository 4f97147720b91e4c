#pragma once

#include "runtime/compiler/options.h"

namespace ascsim::compiler {

// Does what the vendor's compiler would with these arguments, using the system's g++. False if a tool failed,
// whose messages are then on standard error. Throws InputError for arguments or code that it refuses itself.
bool build(const Options& options);

}  // namespace ascsim::compiler
