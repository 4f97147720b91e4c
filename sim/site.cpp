#include "sim/site.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <unistd.h>

#include <string_view>

namespace ascsim {
namespace {

bool is_our_header(std::string_view file) {
  return file.find("include/lib/matmul") != std::string_view::npos ||
         file.find("include/ascendc/") != std::string_view::npos ||
         file.find("include/ascsim/") != std::string_view::npos ||
         file.find("include/simt_api/") != std::string_view::npos;
}

std::optional<Location> caller_of(Dwarf_Die& inlined, Dwarf_Die& unit) {
  Dwarf_Attribute attribute;
  Dwarf_Word file = 0;
  Dwarf_Word line = 0;
  Dwarf_Files* files = nullptr;
  if (dwarf_formudata(dwarf_attr(&inlined, DW_AT_call_file, &attribute), &file) != 0 ||
      dwarf_formudata(dwarf_attr(&inlined, DW_AT_call_line, &attribute), &line) != 0 ||
      dwarf_getsrcfiles(&unit, &files, nullptr) != 0) {
    return std::nullopt;
  }
  const char* name = dwarf_filesrc(files, file, nullptr, nullptr);
  if (name == nullptr) return std::nullopt;
  return Location{name, static_cast<int>(line)};
}

// Descends through the scopes that hold `pc`, keeping the innermost call made from outside our headers.
void find_user_call(Dwarf_Die& scope, Dwarf_Die& unit, Dwarf_Addr pc, std::optional<Location>& found) {
  Dwarf_Die child;
  if (dwarf_child(&scope, &child) != 0) return;
  do {
    const int tag = dwarf_tag(&child);
    const bool holds_pc = dwarf_haspc(&child, pc) == 1;
    if (holds_pc && tag == DW_TAG_inlined_subroutine) {
      if (auto caller = caller_of(child, unit); caller && !is_our_header(caller->file)) found = caller;
    }
    // The code of a lambda or local class is described inside a function that does not hold its addresses.
    if (holds_pc || tag != DW_TAG_inlined_subroutine) find_user_call(child, unit, pc, found);
  } while (dwarf_siblingof(&child, &child) == 0);
}

Dwfl* process_modules() {
  static const Dwfl_Callbacks callbacks{.find_elf = dwfl_linux_proc_find_elf,
                                        // Only what the binaries hold: the standard search may go online.
                                        .find_debuginfo = [](auto...) { return -1; }};
  static Dwfl* const modules = dwfl_begin(&callbacks);
  return modules;
}

Dwfl_Module* module_at(Dwarf_Addr pc) {
  Dwfl* modules = process_modules();
  // Libraries may have been loaded since the last look.
  dwfl_report_begin(modules);
  dwfl_linux_proc_report(modules, getpid());
  dwfl_report_end(modules, nullptr, nullptr);
  return dwfl_addrmodule(modules, pc);
}

}  // namespace

std::optional<Location> locate(Site site) {
  if (site == nullptr) return std::nullopt;
  // A return address may already belong to the next line.
  const Dwarf_Addr pc = reinterpret_cast<Dwarf_Addr>(site) - 1;
  Dwfl_Module* module = module_at(pc);
  if (module == nullptr) return std::nullopt;
  int line = 0;
  const char* file = dwfl_lineinfo(dwfl_module_getsrc(module, pc), nullptr, &line, nullptr, nullptr, nullptr);
  if (file == nullptr) return std::nullopt;
  std::optional<Location> found = Location{file, line};
  Dwarf_Addr bias = 0;
  Dwarf_Die* unit = dwfl_module_addrdie(module, pc, &bias);
  if (unit != nullptr && is_our_header(file)) find_user_call(*unit, *unit, pc - bias, found);
  return found;
}

}  // namespace ascsim
