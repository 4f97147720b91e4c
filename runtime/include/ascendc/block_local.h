// Global variables of which each core has its own copy.
#ifndef ASCSIM_ASCENDC_BLOCK_LOCAL_H
#define ASCSIM_ASCENDC_BLOCK_LOCAL_H

#include "ascendc/system.h"

// They are gathered in one section, whose bytes the library swaps as cores take turns. g++ refuses to put
// inline and plain variables in one section, so each gets a name of its own; the assembler sees the
// difference as a comment. Without `used`, -fwhole-program would move inline ones out again.
#define ASCSIM_SECTION_NUMBERED(number) "ascsim_block_local /*" #number "*/"
#define ASCSIM_SECTION(number) ASCSIM_SECTION_NUMBERED(number)
#define __BLOCK_LOCAL__ __attribute__((used, section(ASCSIM_SECTION(__COUNTER__))))

namespace ascsim::abi {

// The linker defines these for each program or library that has the section.
[[gnu::weak, gnu::visibility("hidden")]] extern char block_locals_begin[] asm("__start_ascsim_block_local");
[[gnu::weak, gnu::visibility("hidden")]] extern char block_locals_end[] asm("__stop_ascsim_block_local");

[[gnu::constructor]] static inline void announce_block_locals() {
  add_block_locals(block_locals_begin, block_locals_end);
}
[[gnu::destructor]] static inline void withdraw_block_locals() { remove_block_locals(block_locals_begin); }

}  // namespace ascsim::abi

#endif
