// Programs include this name too.
#include "cuda_runtime.h"
