#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

namespace ascsim {

// The lines of a source file. None if it cannot be read, is too large to be source, or is something that
// reading could block on.
inline std::vector<std::string> read_source_lines(const std::string& path) {
  constexpr std::uintmax_t kLargestSource = std::uintmax_t{16} << 20;
  std::error_code not_regular;
  if (std::filesystem::file_size(path, not_regular) > kLargestSource) return {};
  std::vector<std::string> lines;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);)
    lines.push_back(line.substr(0, line.find_last_not_of("\r \t") + 1));
  return lines;
}

}  // namespace ascsim
