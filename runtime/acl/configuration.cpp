#include "runtime/acl/configuration.h"

#include <fstream>
#include <nlohmann/json.hpp>

#include "runtime/acl/call.h"

namespace ascsim::acl {

void apply_configuration(Runtime& runtime, const char* path) {
  std::ifstream file(path);
  if (!file) refuse(ACL_ERROR_INVALID_FILE, std::string("cannot read ") + path);
  if ((file >> std::ws).peek() == std::ifstream::traits_type::eof()) return;
  try {
    const auto configuration = nlohmann::json::parse(file);
    for (const auto& [key, value] : configuration.items()) {
      if (key == "defaultDevice") {
        const auto id = nlohmann::json::parse(value.at("default_device").get<std::string>());
        runtime.default_device = runtime.device(id.get<std::int64_t>()).index;
        continue;
      }
      runtime.observer.on_finding({.kind = "ignored-option",
                                   .severity = Severity::warning,
                                   .message = "aclInit's option '" + key + "' has no effect in the simulator",
                                   .locations = {{path}}});
    }
  } catch (const nlohmann::json::exception& error) {
    refuse(ACL_ERROR_PARSE_FILE, std::string(path) + ": " + error.what());
  }
}

}  // namespace ascsim::acl
