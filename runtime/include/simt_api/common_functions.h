// The vendor's name for a part of the API.
#include "simt_api/asc_simt.h"
