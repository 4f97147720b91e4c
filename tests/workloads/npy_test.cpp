#include <gmock/gmock.h>

#include <fstream>

#include "runtime/compiler/scratch_folder.h"
#include "tests/refusal.h"
#include "tests/workloads/scenario_text.h"

namespace ascsim {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

std::string npy_of(const std::string& descr, const std::string& shape, const std::string& data,
                   const std::string& fortran = "False", char version = 1) {
  const std::string header =
      "{'descr': " + descr + ", 'fortran_order': " + fortran + ", 'shape': " + shape + ", }  \n";
  return "\x93NUMPY"s + version + '\0' + static_cast<char>(header.size()) +
         std::string(version == 1 ? 1 : 3, '\0') + header + data;
}

class Npy : public testing::Test {
 protected:
  Scenario scenario(const std::string& bytes, const std::string& keys = "") const {
    std::ofstream(folder_.path() / "x.npy") << bytes;
    return parse_scenario("tensors: {x: {init: x.npy" + keys +
                              "}}\ntasks: [{op: memcpy, inputs: x, output: y}]\n" + "save: {y: y.npy}",
                          folder_.path() / "s.yaml");
  }
  std::vector<double> values(const std::string& bytes, const std::string& keys = "") const {
    return saved_values(scenario(bytes, keys)).at("y");
  }

 private:
  compiler::ScratchFolder folder_;
};

TEST_F(Npy, EveryTypeIsReadInBothByteOrders) {
  const std::vector<std::tuple<std::string, std::string, double>> big_endian{
      {"f2", "\xc1\x00"s, -2.5},
      {"f4", "\xc0\x20\0\0"s, -2.5},
      {"f8", "\xc0\x04\0\0\0\0\0\0"s, -2.5},
      {"i1", "\xfe", -2},
      {"u1", "\xfe", 254},
      {"i2", "\xff\xfe", -2},
      {"u2", "\xff\xfe", 65534},
      {"i4", "\xff\xff\xff\xfe", -2},
      {"u4", "\xff\xff\xff\xfe", 4294967294},
      {"i8", "\xff\xff\xff\xff\xff\xff\xff\xfe", -2},
      {"u8", "\0\0\0\1\0\0\0\2"s, 4294967298},
      {"b1", "\1", 1}};
  for (const auto& [code, bytes, value] : big_endian) {
    const std::string reversed(bytes.rbegin(), bytes.rend());
    EXPECT_THAT(values(npy_of("'>" + code + "'", "(2,)", bytes + bytes)), ElementsAre(value, value)) << code;
    EXPECT_THAT(values(npy_of("'<" + code + "'", "()", reversed)), ElementsAre(value)) << code;
  }
}

TEST_F(Npy, FortranOrderAndLaterVersionsAreRead) {
  for (const char version : {1, 2, 3}) {
    const std::string file = npy_of("'|u1'", "(2, 3, 2)", "\0\1\2\3\4\5\6\7\10\11\12\13"s, "True", version);
    EXPECT_THAT(values(file), ElementsAre(0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11));
  }
}

TEST_F(Npy, Bf16ComesFromFloatsOrRawWords) {
  // 1 + 3/256 lies halfway between two bf16 numbers.
  EXPECT_THAT(values(npy_of("'<f4'", "(1,)", "\0\x80\x81\x3f"s), ", dtype: bf16"),
              ElementsAre(1 + 4.0 / 256));
  EXPECT_THAT(values(npy_of("'<V2'", "(1,)", "\x20\xc0")), ElementsAre(-2.5));
}

TEST_F(Npy, AHeaderIsWrittenAsNumPyWritesIt) {
  std::ostringstream out;
  write_npy_header(out, {{3}, DType::int16});
  const std::string dictionary = "{'descr': '<i2', 'fortran_order': False, 'shape': (3,), }";
  EXPECT_EQ(out.str(),
            "\x93NUMPY\1\0\x76\0"s + dictionary + std::string(117 - dictionary.size(), ' ') + '\n');
}

TEST_F(Npy, EveryTruncationIsRefused) {
  const std::string whole = npy_of("'<i2'", "(2,)", "abcd");
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THAT(refusal_of([&] { scenario(whole.substr(0, size)); }),
                testing::AllOf(HasSubstr("s.yaml:1: cannot read"),
                               HasSubstr(size < whole.size() - 4 ? "ends inside its header" : "cut short")));
  }
}

TEST_F(Npy, OtherFilesAreRefusedWithTheRemedy) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"1,2,3\n4,5,6\n", "not a .npy file"},
      {"PK\3\4 and more", "an archive"},
      {npy_of("'<i2'", "(1,)", "ab", "False", 4), "version 4"},
      {"\x93NUMPY\2\0\xff\xff\xff\x7f"s, "the limit is 65536"},
      {npy_of("'<c8'", "(1,)", "12345678"), "the type '<c8'"},
      {npy_of("'|O'", "(1,)", "pickled"), "astype"},
      {npy_of("[('a', '<i4')]", "(1,)", "abcd"), "records"},
      {npy_of("'<i2'", "(-1,)", "ab"), "no valid 'shape'"},
      {npy_of("'<i2'", "(1,)", "ab", "maybe"), "no valid 'fortran_order'"},
      {npy_of("'<i2'", "(4611686018427387904, 4)", "ab"), "cut short"},
      {npy_of("'|u1'", "(1,1,1,1,1,1,1,1,1)", "a"), "9 dimensions"}};
  for (const auto& item : cases)
    EXPECT_THAT(refusal_of([&] { scenario(item.first); }), HasSubstr(item.second));
  EXPECT_THAT(refusal_of([&] { scenario(npy_of("'<i2'", "(2,)", "abcd"), ", shape: 1x2"); }),
              testing::ContainsRegex("tensor 'x' is 1x2 int16, but .* holds 2 int16"));
}

}  // namespace
}  // namespace ascsim
