// Macros that define a host's tiling class. Its bytes are those of a plain struct with the same members.
#ifndef ASCSIM_REGISTER_TILINGDATA_BASE_H
#define ASCSIM_REGISTER_TILINGDATA_BASE_H

#include <cstring>

#include "kernel_tiling/tiling_pair.h"
#include "securec.h"

#define BEGIN_TILING_DATA_DEF(Name)                                    \
  struct Name {                                                        \
    size_t GetDataSize() const { return sizeof(*this); }               \
    void SaveToBuffer(void* buffer, size_t capacity) const {           \
      ascsim::abi::save_tiling(buffer, capacity, this, sizeof(*this)); \
    }

#define TILING_DATA_FIELD_DEF(Type, name)          \
  Type get_##name() const { return name##_; }      \
  void set_##name(Type value) { name##_ = value; } \
  Type name##_ = 0;

#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)                                     \
  Type* get_##name() { return name##_; }                                                 \
  void set_##name(const Type* values) { std::memmove(name##_, values, sizeof name##_); } \
  Type name##_[count] = {};

#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) Type name;

#define END_TILING_DATA_DEF }

// Only custom-operator projects look a class up by its operator.
#define REGISTER_TILING_DATA_CLASS(Operator, Name)

#endif
