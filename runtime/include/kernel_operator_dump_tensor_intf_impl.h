// The vendor's name for this part of the API.
#include "ascendc/dump.h"
