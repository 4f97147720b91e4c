#include "cli/child_processes.h"

#include <sys/wait.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <thread>

namespace ascsim {

int default_jobs() { return std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 1, kMostJobs); }

void run_children(std::size_t count, int jobs,
                  const std::function<std::vector<std::string>(std::size_t)>& arguments_of,
                  const std::function<void(std::size_t, const ProcessResult&)>& on_end) {
  const std::string self = std::filesystem::read_symlink("/proc/self/exe");
  std::map<std::size_t, Process> running;
  std::size_t next = 0;
  while (next < count || !running.empty()) {
    for (; next < count && std::ssize(running) < jobs; ++next) {
      std::vector<std::string> command = arguments_of(next);
      command.insert(command.begin(), self);
      running.try_emplace(next, std::move(command), Process::Options{});
    }
    siginfo_t child{};
    waitid(P_ALL, 0, &child, WEXITED | WNOWAIT);
    const auto ended =
        std::ranges::find(running, child.si_pid, [](const auto& entry) { return entry.second.id(); });
    if (ended == running.end()) {
      // A child of the shell that became this process.
      waitpid(child.si_pid, nullptr, WNOHANG);
      continue;
    }
    on_end(ended->first, ended->second.wait());
    running.erase(ended);
  }
}

}  // namespace ascsim
