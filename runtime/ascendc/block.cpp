#include "runtime/ascendc/block.h"

#include "ascendc/system.h"
#include "runtime/ascendc/call.h"

namespace ascsim {

void run_block(ScalarUnit& unit, const Kernel& kernel, const void* arguments) {
  if (!unit.api_state) unit.api_state = std::make_shared<ascendc::CoreState>();
  auto& state = *static_cast<ascendc::CoreState*>(unit.api_state.get());
  state.buffers.forget();
  state.cube.forget_block();
  state.outer_site = nullptr;
  const bool has_own_code = unit.core().kind == CoreKind::cube && kernel.cube_entry != nullptr;
  (has_own_code ? kernel.cube_entry : kernel.entry)(arguments);
}

std::int64_t abi::query(Query what) {
  const ascendc::Call call = ASCSIM_CALL();
  call.unit.spend(1, call.site);
  const BlockPlace& place = call.unit.place();
  const int sub_blocks = call.on_cube() ? 1 : call.unit.work().vectors_per_block;
  switch (what) {
    case Query::block: return place.block;
    case Query::blocks: return call.unit.work().blocks;
    case Query::index_among_kind: return place.block * sub_blocks + place.sub_block;
    case Query::sub_block: return place.sub_block;
    case Query::sub_blocks: return sub_blocks;
    case Query::is_cube: return call.on_cube() ? 1 : 0;
    case Query::system_cycle: break;
  }
  return call.unit.time() / period_of(call.chip().cores.timer);
}

void abi::reset_core_state() {
  const ascendc::Call call = ASCSIM_CALL();
  call.unit.spend(call.chip().scalar.call, call.site);
  call.state.reset_registers();
}

}  // namespace ascsim
