#include "runtime/acl/json_files.h"

#include <cstdio>
#include <fstream>
#include <nlohmann/json.hpp>

#include "runtime/acl/call.h"
#include "runtime/acl/model.h"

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

using namespace ascsim::acl;

aclError aclmdlRIDebugJsonPrint(aclmdlRI modelRI, const char* path, uint32_t /*flags*/) {
  return api_call(__func__, [&](Runtime& runtime) {
    require_pointers(path);
    auto tasks = nlohmann::json::array();
    for (const auto& track : runtime.models.get(modelRI)->tracks) {
      int position = 0;
      for (const auto& step : track->steps) {
        tasks.push_back({{"name", step.command->name}, {"stream", track->index}, {"position", position++}});
      }
    }
    const std::string draft = path + (".part" + std::to_string(this_thread().id()));
    std::ofstream file(draft);
    file << tasks.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) << '\n';
    file.close();
    if (file && std::rename(draft.c_str(), path) == 0) return;
    std::remove(draft.c_str());
    refuse(ACL_ERROR_RT_FILE_OPEN, std::string("cannot write ") + path);
  });
}
