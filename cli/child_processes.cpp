#include "cli/child_processes.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <map>
#include <system_error>
#include <thread>

namespace ascsim {
namespace {

template <typename Result>
Result checked(Result result, const char* action) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), action);
  return result;
}

// Collects a child's output in memory. Unlike a pipe it never fills, so nobody has to drain it.
class Capture {
 public:
  Capture() : file_(checked(memfd_create("ascsim", MFD_CLOEXEC), "cannot collect a child's output")) {}
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() { close(file_); }

  int file() const { return file_; }
  std::string text() const {
    constexpr const char* kAction = "cannot read a child's output";
    std::string text(checked(lseek(file_, 0, SEEK_END), kAction), '\0');
    text.resize(checked(pread(file_, text.data(), text.size(), 0), kAction));
    return text;
  }

 private:
  int file_;
};

struct Child {
  Capture output, errors;
  pid_t pid = 0;
};

pid_t start(std::vector<std::string> arguments, const Child& child) {
  arguments.insert(arguments.begin(), "ascsim");
  std::vector<char*> argv(arguments.size() + 1);
  std::ranges::transform(arguments, argv.begin(), [](std::string& word) { return word.data(); });
  const pid_t parent = getpid();
  const pid_t pid = checked(fork(), "cannot start a child process");
  if (pid != 0) return pid;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() == parent) {
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(child.output.file(), STDOUT_FILENO);
    dup2(child.errors.file(), STDERR_FILENO);
    execv("/proc/self/exe", argv.data());
  }
  _exit(127);
}

}  // namespace

int default_jobs() { return std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 1, kMostJobs); }

void run_children(std::size_t count, int jobs,
                  const std::function<std::vector<std::string>(std::size_t)>& arguments_of,
                  const std::function<void(std::size_t, const ChildResult&)>& on_end) {
  // If whoever started us ignores SIGCHLD, exit statuses would be thrown away.
  std::signal(SIGCHLD, SIG_DFL);
  std::map<std::size_t, Child> running;
  std::size_t next = 0;
  while (next < count || !running.empty()) {
    for (; next < count && std::ssize(running) < jobs; ++next) {
      Child& child = running[next];
      child.pid = start(arguments_of(next), child);
    }
    int status = 0;
    const pid_t pid = checked(wait(&status), "cannot wait for a child process");
    const auto ended = std::ranges::find(running, pid, [](const auto& entry) { return entry.second.pid; });
    if (ended == running.end()) continue;
    const auto& [index, child] = *ended;
    on_end(index, {WIFEXITED(status) ? WEXITSTATUS(status) : 0, WIFSIGNALED(status) ? WTERMSIG(status) : 0,
                   child.output.text(), child.errors.text()});
    running.erase(ended);
  }
}

}  // namespace ascsim
