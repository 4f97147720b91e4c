#include "tests/cli/program.h"

#include <sys/wait.h>

#include <boost/tokenizer.hpp>
#include <fstream>

namespace ascsim {

namespace fs = std::filesystem;

Program::Program() {
  std::string pattern = testing::TempDir() + "ascsim-test-XXXXXX";
  root_ = mkdtemp(pattern.data());
  fs::create_directory(root_ / "work");
  fs::create_symlink(ASCSIM_PROGRAM, root_ / "ascsim");
}

Program::~Program() { fs::remove_all(root_); }

Program::Outcome Program::shell(const std::string& script) const {
  write("../script", script);
  const std::string command =
      "cd '" + root_.string() +
      "' && export PATH=\"$PWD:$PATH\" XDG_CACHE_HOME=\"$PWD/cache\" && cd work && bash "
      "../script >../output 2>../errors";
  const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor): tests are scripts
  return {WEXITSTATUS(status), read("../output"), read("../errors")};
}

nlohmann::json Program::result(const std::string& arguments) const {
  const Outcome outcome = ascsim(arguments + " --json");
  EXPECT_EQ(outcome.status, 0) << arguments << '\n' << outcome.errors << outcome.output;
  return nlohmann::json::parse(outcome.output);
}

void Program::write(const std::string& name, const std::string& text) const {
  std::ofstream(root_ / "work" / name) << text;
}

std::string Program::read(const std::string& name) const {
  std::ostringstream text;
  text << std::ifstream(root_ / "work" / name).rdbuf();
  return text.str();
}

std::vector<Program::Row> Program::read_csv(const std::string& name) const {
  std::istringstream lines(read(name));
  std::vector<std::string> titles;
  std::vector<Row> rows;
  for (std::string line; std::getline(lines, line);) {
    const boost::tokenizer cells(line, boost::escaped_list_separator<char>("", ",", "\""));
    if (titles.empty()) {
      titles.assign(cells.begin(), cells.end());
      continue;
    }
    Row& row = rows.emplace_back();
    for (const std::string& cell : cells) row.emplace(titles.at(row.size()), cell);
  }
  return rows;
}

}  // namespace ascsim
