#pragma once

#include "runtime/compiler/declaration.h"

namespace ascsim::compiler {

// Each variable that host and device code share has a symbol that starts so.
inline constexpr std::string_view kSharedSymbol = "ascsim_symbol_";

// Rewrites the variables that code with threads puts into a memory of its own.
class ThreadVariables {
 public:
  ThreadVariables(Tokens& tokens, bool on_host) : tokens_(tokens), on_host_(on_host) {}

  // At __shared__ or __ubuf__: a declaration becomes references into the core's UB.
  void rewrite_shared(Tokens::Index qualifier, bool in_function);
  // Gives a device function the shared variables declared outside it.
  void declare_shared_in(const Declaration& function);
  // At the __device__ or __constant__ of a variable: all passes get one copy of it, the host's.
  void rewrite_symbol(Tokens::Index qualifier);

 private:
  struct Reference {
    std::string_view name;
    std::string declaration;
  };

  Tokens& tokens_;
  bool on_host_;
  std::vector<Reference> outside_functions_;
  Tokens::Index last_symbol_ = -1;
};

}  // namespace ascsim::compiler
