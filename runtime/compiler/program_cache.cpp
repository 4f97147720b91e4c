#include "runtime/compiler/program_cache.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>

#include "runtime/compiler/driver.h"
#include "runtime/compiler/scratch_folder.h"
#include "runtime/compiler/toolkit.h"
#include "runtime/program/environment.h"
#include "sim/used_files.h"

namespace ascsim::compiler {
namespace {

namespace fs = std::filesystem;

fs::path cache_folder() {
  fs::path base = environment_variable("XDG_CACHE_HOME");
  if (base.empty()) base = fs::path(environment_variable("HOME")) / ".cache";
  std::error_code unusable;
  fs::create_directories(base / "ascsim", unusable);
  if (!base.is_absolute() || unusable || access((base / "ascsim").c_str(), W_OK) != 0) {
    throw InputError("cannot keep compiled programs in " + (base / "ascsim").string() +
                     "; set XDG_CACHE_HOME to a folder that you can write");
  }
  return base / "ascsim";
}

// Unlike the modification time, the change time cannot be set back.
std::int64_t changed_at(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? status.st_ctim.tv_sec * std::nano::den + status.st_ctim.tv_nsec
                                          : -1;
}

// A stamp has a line per input: its change time, a space, and its path.
bool is_current(const fs::path& stamp) {
  std::ifstream lines(stamp);
  bool any = false;
  std::string path;
  for (std::int64_t time = 0; lines >> time && std::getline(lines.ignore(), path); any = true) {
    note_used_file(path);
    if (changed_at(path) != time) return false;
  }
  return any;
}

// The prerequisites in a makefile of dependencies.
Words inputs_in(const fs::path& file) {
  std::ifstream text(file);
  Words inputs;
  std::string path;
  for (std::string word; text >> word;) {
    if (word == "\\") continue;
    path += word;
    if (path.ends_with('\\')) {
      path.back() = ' ';
      continue;
    }
    for (const std::string_view escape : {"\\#", "$$"}) {
      for (std::size_t at = 0; (at = path.find(escape, at)) != std::string::npos; ++at) path.erase(at, 1);
    }
    if (!path.ends_with(':')) inputs.push_back(fs::absolute(path));
    path.clear();
  }
  return inputs;
}

}  // namespace

std::optional<std::string> cached_program(const std::string& source, const Words& options) {
  const fs::path toolkit = toolkit_root();
  const std::string key = fmt::format("{}\n{}\n{}\n{}", toolkit.string(), fs::current_path().string(), source,
                                      fmt::join(options, "\n"));
  const fs::path folder = cache_folder() / fmt::format("{:016x}", std::hash<std::string>{}(key));
  fs::path program = folder / fs::path(source).stem();
  const fs::path stamp = program.string() + ".inputs";
  if (is_current(stamp) && exists(program)) return program;

  fs::create_directories(folder);
  const ScratchFolder scratch(folder);
  const std::int64_t began = changed_at(scratch.path());
  const fs::path built = scratch.path() / "program";
  const fs::path dependencies = scratch.path() / "dependencies";
  if (!build(parse_options(
          options + Words{"-MD", "-MT", "program", "-MF", dependencies, "-x", "asc", source, "-o", built})))
    return std::nullopt;

  std::ofstream lines(scratch.path() / "stamp");
  for (const std::string& input :
       inputs_in(dependencies) + Words{toolkit / "bin/ascsim", toolkit / "lib64/libascsim.so"}) {
    // An input saved during the build may or may not be in the program.
    const std::int64_t time = changed_at(input);
    lines << (time > began || time < 0 ? 0 : time) << ' ' << input << '\n';
  }
  lines.close();
  fs::rename(built, program);
  if (lines) fs::rename(scratch.path() / "stamp", stamp);
  if (!lines || !is_current(stamp)) note_unknown_input();
  return program;
}

}  // namespace ascsim::compiler
