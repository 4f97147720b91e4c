#include "analysis/result_figures.h"

#include <nlohmann/json.hpp>

namespace ascsim {
namespace {

using Json = nlohmann::ordered_json;

std::string first_failure(const Json& result) {
  for (const Json& finding : result.at("findings")) {
    if (finding.at("severity") == "error") return finding.at("message");
  }
  for (const Json& task : result.at("tasks")) {
    const std::string name = task.at("name");
    if (task.at("failed")) return "task '" + name + "' failed";
    if (task.at("verified") == false) return "task '" + name + "' gave wrong values";
  }
  return "";
}

KernelFigures kernel_figures(const Json& task) {
  KernelFigures kernel{task.at("duration_us")};
  for (const CoreKind kind : {CoreKind::cube, CoreKind::vector}) {
    const std::string name(name_of(kind));
    const double cores = task.at(name + "_cores");
    if (cores == 0) continue;
    const Json& use = task.at("core_use").at(name);
    KernelFigures::Core& core = kernel.cores[kind];
    core.occupied_us = use.at("occupied_us").get<double>() / cores;
    for (const Pipe pipe : kAllPipes)
      core.busy_us[pipe] = use.at("busy_us").value(std::string(name_of(pipe)), 0.0) / cores;
  }
  return kernel;
}

ResultFigures figures_of(const Json& result) {
  ResultFigures figures{.total_us = result.at("total_us"),
                        .failure = first_failure(result),
                        .measured_share = result.at("measured_share")};
  for (const Json& stream : result.at("streams")) {
    figures.streams.push_back({stream.at("name"), stream.at("end_us")});
  }
  double longest = -1;
  for (const Json& task : result.at("tasks")) {
    if (const Json& verified = task.at("verified"); !verified.is_null()) {
      figures.verified = figures.verified.value_or(true) && verified.get<bool>();
    }
    if (task.at("engine") == name_of(Engine::cores)) figures.last_kernel = kernel_figures(task);
    const double duration = task.at("duration_us");
    if (duration <= longest) continue;
    longest = duration;
    task.at("bound").get_to(figures.bound);
    task.at("explanation").get_to(figures.explanation);
    task.at("cube_cores").get_to(figures.cube_cores);
    task.at("vector_cores").get_to(figures.vector_cores);
  }
  return figures;
}

}  // namespace

std::optional<ResultFigures> read_result_figures(std::string_view json) {
  try {
    return figures_of(Json::parse(json));
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

}  // namespace ascsim
