#include "cli/result_files.h"

#include <algorithm>
#include <sstream>

#include "analysis/gtkwave.h"
#include "analysis/report/report.h"
#include "analysis/result_json.h"
#include "analysis/vcd.h"
#include "sim/text.h"

namespace ascsim {
namespace {

constexpr const char* kDefaultFolder = "ascsim-out";
constexpr const char* kVcdFile = "trace.vcd";
constexpr const char* kGtkwaveFile = "trace.gtkw";

struct View {
  std::string name;
  std::vector<std::string> files;
  void (*write)(const RunRecord&, std::span<const OutputFile>);
  TraceDetail needs = TraceDetail::instructions;
};

void write_result(const RunRecord& record, std::span<const OutputFile> files) {
  files[0].write([&](std::ostream& out) { write_result_json(out, record); });
}

void write_waveform(const RunRecord& record, std::span<const OutputFile> files) {
  const Waveform waveform(record);
  files[0].write([&](std::ostream& out) { write_vcd(out, waveform); });
  files[1].write([&](std::ostream& out) { write_gtkwave_save(out, waveform, kVcdFile, kGtkwaveFile); });
}

void write_report(const RunRecord& record, std::span<const OutputFile> files) {
  files[0].write([&](std::ostream& out) { write_run_report(out, record); });
}

const View kResult{"result", {"result.json"}, write_result, TraceDetail::none};
const std::vector<View> kViews{{"vcd", {kVcdFile, kGtkwaveFile}, write_waveform},
                               {"html", {"report.html"}, write_report}};

const View& find_view(const std::string& name) {
  const auto view = std::ranges::find(kViews, name, &View::name);
  if (view != kViews.end()) return *view;
  throw InputError({"--trace"}, unknown_name("view", name, names_of(kViews)));
}

}  // namespace

std::string view_names() { return either_of(names_of(kViews)); }

ResultFiles::ResultFiles(const std::optional<std::string>& folder, const std::vector<std::string>& view_lists,
                         const std::vector<std::string>& inputs)
    : folder_(folder), view_lists_(view_lists) {
  if (!folder && view_lists.empty()) return;
  std::vector<const View*> wanted{&kResult};
  for (const std::string& list : view_lists) {
    std::istringstream names(list + ',');
    for (std::string name; std::getline(names >> std::ws, name, ',');) {
      const View* view = &find_view(name);
      if (std::ranges::count(wanted, view) == 0) wanted.push_back(view);
    }
  }
  for (const View* view : wanted) {
    detail_ = std::max(detail_, view->needs);
    views_.push_back({view->write, {}});
    for (const std::string& file : view->files) {
      views_.back().second.emplace_back(path_in(folder.value_or(kDefaultFolder), file), inputs);
    }
  }
}

ResultFiles ResultFiles::in_subfolder(const std::string& name, const std::vector<std::string>& inputs) const {
  return views_.empty() ? *this
                        : ResultFiles(path_in(folder_.value_or(kDefaultFolder), name), view_lists_, inputs);
}

std::vector<std::string> ResultFiles::write(const RunRecord& record) const {
  std::vector<std::string> paths;
  for (const auto& [writer, files] : views_) {
    writer(record, files);
    for (const OutputFile& file : files) paths.push_back(file.path());
  }
  return paths;
}

}  // namespace ascsim
