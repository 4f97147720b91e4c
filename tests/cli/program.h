#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>

namespace ascsim {

// Runs the real program, in a folder that is empty when each test starts.
class Program : public testing::Test {
 protected:
  struct Outcome {
    int status;
    std::string output, errors;
  };
  using Row = std::map<std::string, std::string>;

  Program();
  ~Program() override;

  // `ascsim` in the script is the program under test.
  Outcome shell(const std::string& script) const;
  Outcome ascsim(const std::string& arguments) const { return shell("ascsim " + arguments); }
  // These expect the run to succeed.
  nlohmann::json result(const std::string& arguments) const;
  nlohmann::json task(const std::string& arguments) const { return result(arguments).at("tasks").at(0); }
  double time_of(const std::string& arguments) const { return result(arguments).at("total_us"); }

  void write(const std::string& name, const std::string& text) const;
  std::string read(const std::string& name) const;
  std::vector<Row> read_csv(const std::string& name) const;

 private:
  std::filesystem::path root_;
};

}  // namespace ascsim
