#pragma once

#include <optional>

#include "runtime/compiler/tokens.h"

namespace ascsim::compiler {

// A function declaration, as far as the rewriter must understand it. All places are token indices.
struct Declaration {
  using Index = Tokens::Index;

  struct Parameter {
    Index begin, end;  // without its default value
    std::optional<Index> name;
    bool is_pack = false;
  };

  Index begin = 0;
  Index name = 0;             // the first token of the unqualified name
  Index open = 0, close = 0;  // the parentheses around its parameters
  std::optional<Index> body;  // its opening brace
  // Between the angle brackets of `template <...>`.
  std::optional<std::pair<Index, Index>> template_parameters;

  // The first place before the name that holds this word.
  std::optional<Index> find(const Tokens& tokens, std::string_view word) const;
  bool has(const Tokens& tokens, std::string_view word) const { return find(tokens, word).has_value(); }
};

// The declaration in which a qualifier such as __global__ stands. Empty if it is not a function's.
std::optional<Declaration> declaration_at(const Tokens& tokens, Tokens::Index qualifier);

// For function and template parameters alike.
std::vector<Declaration::Parameter> parameters_in(const Tokens& tokens, Tokens::Index begin,
                                                  Tokens::Index end);

}  // namespace ascsim::compiler
