#pragma once

namespace ascsim {

// Each sets `line` to where it goes wrong.
void print_and_fail(int& line);
void sigmoid_beyond_ub(int& line);

}  // namespace ascsim
