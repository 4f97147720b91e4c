// The header that ACL programs include.
#ifndef ASCSIM_ACL_H
#define ASCSIM_ACL_H

#include "acl_rt.h"

#endif
