// The vendor's name for this part of the API.
#include "kernel_operator.h"
