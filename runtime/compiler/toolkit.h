#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace ascsim::compiler {

// The folder that stands in for a CANN installation. It lies beside this program, built or installed.
std::filesystem::path toolkit_root();

struct ToolkitVariable {
  std::string name, value;
  bool is_search_path = false;  // the value goes in front of what is there
};

// What makes existing projects find the toolkit.
std::vector<ToolkitVariable> toolkit_environment();

}  // namespace ascsim::compiler
