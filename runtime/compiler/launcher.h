#pragma once

#include "runtime/compiler/declaration.h"

namespace ascsim::compiler {

// The aclrtlaunch_NAME function that projects built with ascendc.cmake call.
struct Launcher {
  std::string header_name, header;
  std::string definition;  // on one line, to stand after the kernel
};

Launcher launcher_for(const Tokens& tokens, const Declaration& kernel);

}  // namespace ascsim::compiler
