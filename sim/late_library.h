#pragma once

// Libraries that most runs do without. They are not linked, as loading them is a good part of a short run.
namespace ascsim {

struct LateLibrary {
  const char* file;
  const char* package;  // Debian's

  // Ends the program if the library is missing.
  void* address_of(const char* symbol) const;
};

}  // namespace ascsim
