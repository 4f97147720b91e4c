// The bounds-checked memory functions that the vendor's headers bring with them.
#ifndef ASCSIM_SECUREC_H
#define ASCSIM_SECUREC_H

#include <errno.h>
#include <string.h>

#ifndef EOK
#define EOK 0
#endif

typedef int errno_t;

static inline errno_t memset_s(void* destination, size_t capacity, int value, size_t count) {
  if (!destination) return EINVAL;
  memset(destination, value, count < capacity ? count : capacity);
  return count > capacity ? ERANGE : EOK;
}

// A refused copy clears the destination.
static inline errno_t memcpy_s(void* destination, size_t capacity, const void* source, size_t count) {
  if (!destination) return EINVAL;
  if (!source || count > capacity) {
    memset(destination, 0, capacity);
    return source ? ERANGE : EINVAL;
  }
  memmove(destination, source, count);
  return EOK;
}

static inline errno_t strcpy_s(char* destination, size_t capacity, const char* source) {
  return memcpy_s(destination, capacity, source, source ? strlen(source) + 1 : 0);
}

#endif
