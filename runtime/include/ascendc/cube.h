// The cube core's instructions: loads into L0, the matrix product, and the way out of L0C.
#ifndef ASCSIM_ASCENDC_CUBE_H
#define ASCSIM_ASCENDC_CUBE_H

#include "ascendc/cube_copy.h"
#include "ascendc/fixpipe.h"
#include "ascendc/load_data.h"
#include "ascendc/load_image.h"
#include "ascendc/mmad.h"

#endif
