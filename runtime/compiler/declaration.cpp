#include "runtime/compiler/declaration.h"

#include <set>

namespace ascsim::compiler {
namespace {

using Index = Tokens::Index;
using WordSet = std::set<std::string_view>;

// Words before a function's name that take parentheses of their own.
const WordSet kWithArguments{"__mix__",     "__schedmode__", "__attribute__", "__launch_bounds__",
                             "__maxnreg__", "alignas",       "decltype"};
const WordSet kQualifiers{"const",  "volatile", "__restrict__", "__restrict",
                          "struct", "enum",     "union",        "__kfc_workspace__"};
const WordSet kTypeWords{"void",     "bool",  "char",   "short", "int",      "long", "signed",
                         "unsigned", "float", "double", "auto",  "typename", "class"};

// Skips a constructor's initialisers, whose braces are not the body.
std::optional<Index> body_after(const Tokens& tokens, Index close) {
  bool initialisers = false;
  for (Index at = close + 1; at < tokens.size(); ++at) {
    const std::string_view token = tokens[at];
    if (token == ";" || token == "=" || token == "}") break;
    if (token == "{" && !(initialisers && (tokens.is_identifier(at - 1) || tokens[at - 1] == ">"))) return at;
    if (token == "(" || token == "{") at = tokens.partner(at);
    initialisers |= token == ":";
  }
  return std::nullopt;
}

}  // namespace

std::optional<Index> Declaration::find(const Tokens& tokens, std::string_view word) const {
  for (Index at = begin; at < name; ++at) {
    if (tokens[at] == word) return at;
  }
  return std::nullopt;
}

std::optional<Declaration> declaration_at(const Tokens& tokens, Index qualifier) {
  Declaration declaration{.begin = qualifier};
  for (Index& at = declaration.begin; at > 0; --at) {
    const std::string_view before = tokens[at - 1];
    if (before == ";" || before == "{" || before == "}") break;
  }
  if (const auto keyword =
          Declaration{.begin = declaration.begin, .name = qualifier}.find(tokens, "template");
      keyword && tokens[*keyword + 1] == "<" && tokens[qualifier] == "__global__") {
    declaration.template_parameters = {*keyword + 2, tokens.angle_partner(*keyword + 1)};
  }
  for (Index at = qualifier; at < tokens.size(); ++at) {
    const std::string_view token = tokens[at];
    if (token == ";" || token == "{" || token == "=") break;
    if (kWithArguments.contains(token) && tokens[at + 1] == "(") {
      at = tokens.partner(at + 1);
    } else if (token == "operator") {
      declaration.name = at;
      // Step over the operator's own symbols, parentheses among them.
      for (at += 2; at < tokens.size() && tokens[at] != "(";) ++at;
      --at;
    } else if (token == "<") {
      try {
        at = tokens.angle_partner(at);
      } catch (const InputError&) {
        // A comparison in the return type, which only the compiler can tell from a bracket.
        if (tokens[qualifier] == "__global__") throw;
        break;
      }
    } else if (tokens.is_identifier(at)) {
      declaration.name = at;
    } else if (token == "(") {
      declaration.open = at;
      declaration.close = tokens.partner(at);
      declaration.body = body_after(tokens, declaration.close);
      return declaration;
    }
  }
  return std::nullopt;
}

std::vector<Declaration::Parameter> parameters_in(const Tokens& tokens, Index begin, Index end) {
  std::vector<Declaration::Parameter> parameters;
  if (end == begin + 1 && tokens[begin] == "void") return parameters;
  for (const auto& [first, last] : tokens.split(begin, end)) {
    Declaration::Parameter parameter{first, last};
    // The name is an identifier that follows a whole type.
    bool has_type = false;
    for (Index at = first; at < parameter.end; ++at) {
      const std::string_view token = tokens[at];
      if (token == "=") {
        parameter.end = at;
      } else if (token == "(" && tokens[at + 1] == "*") {
        // As in `float (*rows)[8]`.
        at = tokens.partner(at);
        if (tokens.is_identifier(at - 1) && !kQualifiers.contains(tokens[at - 1])) parameter.name = at - 1;
      } else if (token == "<" || token == "(" || token == "[") {
        at = token == "<" ? tokens.angle_partner(at) : tokens.partner(at);
      } else if (token == "...") {
        parameter.is_pack = true;
      } else if (tokens.is_identifier(at) && !kQualifiers.contains(token) && token != "__attribute__") {
        const bool part_of_type = kTypeWords.contains(token) || tokens[at - 1] == "::" ||
                                  tokens[at + 1] == "::" || tokens[at + 1] == "<";
        if (has_type && !part_of_type) parameter.name = at;
        has_type = true;
      }
    }
    parameters.push_back(parameter);
  }
  return parameters;
}

}  // namespace ascsim::compiler
