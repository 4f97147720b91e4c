#include "runtime/compiler/toolkit.h"

#include "sim/input_error.h"

namespace ascsim::compiler {

std::filesystem::path toolkit_root() {
  std::filesystem::path root =
      std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib/ascsim/toolkit";
  if (!exists(root / "include/kernel_operator.h")) {
    throw InputError("the toolkit is missing from " + root.string() +
                     "; install ascsim with `cmake --install` instead of copying the program");
  }
  return root;
}

std::vector<ToolkitVariable> toolkit_environment() {
  const std::filesystem::path root = toolkit_root();
  const std::filesystem::path cmake = root / "compiler/tikcpp/ascendc_kernel_cmake";
  return {{"ASCEND_HOME_PATH", root},
          {"ASCEND_INSTALL_PATH", root},
          {"ASCEND_TOOLKIT_HOME", root},
          {"ASCEND_CUSTOM_PATH", root},
          {"ASCEND_CANN_PACKAGE_PATH", root},
          {"ASCENDC_CMAKE_DIR", cmake},
          {"PATH", root / "bin", true},
          {"LD_LIBRARY_PATH", root / "lib64", true},
          {"CMAKE_PREFIX_PATH", cmake.string() + ":" + (root / "tools/tikicpulib/lib/cmake").string(), true}};
}

}  // namespace ascsim::compiler
