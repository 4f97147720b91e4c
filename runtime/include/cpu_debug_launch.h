// Sources include it under ASCENDC_CPU_DEBUG to keep using <<<...>>>, which the compiler driver always
// accepts.
#include "tikicpulib.h"
