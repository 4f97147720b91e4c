#pragma once

#include <functional>
#include <map>
#include <span>

#include "analysis/sweep/sweep_table.h"
#include "cli/child_processes.h"
#include "cli/command_line.h"
#include "sim/used_files.h"

// Points that outlive the sweep that ran them.
namespace ascsim {

struct FinishedPoint {
  PointResult result;
  std::vector<FileStamp> files;  // that it read or wrote
};

using CommandOf = std::function<Words(std::size_t)>;
using OnFinished = std::function<void(std::size_t, FinishedPoint)>;

// Runs each command in a child process, which lists the files it uses.
void run_and_track(std::size_t count, int jobs, const CommandOf& command_of, const OnFinished& on_end,
                   const Variables& variables = {});

// Those of this process's variables that can change a result.
Variables simulation_variables();

// Lists of words on disk, which only this build need read back. Reading gives none unless the file is whole.
void write_words(const std::string& path, const Words& words);
Words read_words(const std::string& path);

Words pack_point(const FinishedPoint& point);
std::optional<FinishedPoint> unpack_point(std::span<const std::string> words);

// A folder with a file for each command that has run.
class KeptPoints {
 public:
  explicit KeptPoints(std::string folder);

  // Empty unless the command ran to its end with this build, these variables and the files as they are now.
  std::optional<FinishedPoint> find(const Words& command);
  // Ignores a point whose ending says more about the machine than about the command, such as a crash.
  // Throws InputError if it cannot write.
  void keep(const Words& command, const FinishedPoint& point) const;

 private:
  std::string key_of(const Words& command) const;
  std::string path_of(const std::string& key) const;

  std::string folder_, working_folder_;
  std::string context_;  // a hash of the build and the variables
  std::map<FileStamp, bool> current_;
};

}  // namespace ascsim
