#pragma once

#include <cstddef>

#include "sim/site.h"

namespace ascsim {

// Charges the running kernel, if there is one, for a load or store that it is about to make through a
// pointer.
void raw_access(const void* pointer, std::size_t size, bool write, Site site);

}  // namespace ascsim
