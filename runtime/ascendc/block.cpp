#include "runtime/ascendc/block.h"
