#pragma once

#include "runtime/session.h"

namespace ascsim {

// Starts a session that lasts as long as the process. It prints findings, and reports to `ascsim exec` if
// that started the program.
void start_process_session(SessionOptions options);

// For a program that has no caller to tell.
[[noreturn]] void exit_on_bad_input(const std::string& message);

}  // namespace ascsim
