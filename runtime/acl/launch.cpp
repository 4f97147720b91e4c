#include "runtime/acl/launch.h"

#include <algorithm>

#include "runtime/acl/call.h"
#include "runtime/ascendc/block.h"

namespace ascsim {
namespace {

using namespace acl;

constexpr std::uint32_t kMaxBlocks = 65535;

KernelWork cores_for(const Chip& chip, const Kernel& kernel, std::uint32_t blocks) {
  if (blocks == 0 || blocks > kMaxBlocks) {
    refuse(ACL_ERROR_RT_PARAM_INVALID,
           "it has " + std::to_string(blocks) + " blocks; 1 to 65535 can be launched");
  }
  KernelWork work{.blocks = static_cast<int>(blocks),
                  .cubes_per_block = kernel.type == KernelType::vector ? 0 : 1,
                  .vectors_per_block = kernel.type == KernelType::cube ? 0 : 1,
                  .wait_for_all_cores = kernel.wait_for_all_cores,
                  .auto_sync = kernel.auto_sync};
  if (kernel.type == KernelType::mixed_1_2)
    work.vectors_per_block = std::min<int>(chip.cores.vectors_per_group, 2);
  const bool is_mixed = work.cubes_per_block > 0 && work.vectors_per_block > 0;
  const std::int64_t vectors = is_mixed ? chip.cores.vectors_per_group : work.vectors_per_block;
  require(chip.cores.cube >= work.cubes_per_block && chip.cores.vector >= vectors,
          ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "the chip lacks the cores for one of its blocks");
  return work;
}

}  // namespace

Command acl::kernel_command(const Runtime& runtime, const Kernel& kernel, std::uint32_t blocks,
                            const void* arguments, std::size_t size) {
  const auto* bytes = static_cast<const std::byte*>(arguments);
  auto call = std::make_shared<KernelCall>(kernel, kernel.name, std::vector(bytes, bytes + size));
  call->kernel.name = call->name.c_str();
  KernelWork work = cores_for(runtime.chip, kernel, blocks);
  work.arguments = call->arguments;
  work.body = [call](ScalarUnit& unit) { run_block(unit, call->kernel, call->arguments.data()); };
  return {.name = kernel.name,
          .op = kernel.name,
          .work = std::move(work),
          .visibility = runtime.host_memory.has_mapped() ? Visibility::host_memory : Visibility::none,
          .kernel = std::move(call)};
}

aclError acl::queue_kernel(const Kernel& kernel, aclrtStream stream,
                           const std::function<Command(Runtime&)>& make) {
  return api_call("launch", Cost::submit, [&](Runtime& runtime) {
    try {
      runtime.submit(*runtime.own_stream(stream), make(runtime));
    } catch (const Refusal& refusal) {
      const auto context = runtime.contexts.find(this_thread().context);
      // What stopped the context has been reported.
      if (context && context->failure_reported) throw;
      // kernel<<<...>>>() has no result for the program to check.
      runtime.report("launch-refused", {refusal.code, std::string("kernel ") + kernel.name +
                                                          " was not launched: " + refusal.message});
    }
  });
}

int launch(const Kernel& kernel, std::uint32_t blocks, void* stream, const void* arguments,
           std::size_t size) {
  const auto make = [&](Runtime& runtime) {
    return kernel_command(runtime, kernel, blocks, arguments, size);
  };
  return queue_kernel(kernel, stream, std::cref(make));
}

}  // namespace ascsim
