#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ascsim::compiler {

// Completes the assembly of a device pass: drops the constructors of globals, which the host's copy runs,
// and lists the kernels (as KernelListEntry) under each of `list_names`, with the kinds of call each can
// reach.
std::string finish_device_assembly(std::string_view assembly, const std::vector<std::string>& list_names);

}  // namespace ascsim::compiler
