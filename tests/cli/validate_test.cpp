#include "tests/cli/program.h"

namespace ascsim {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;

class Validate : public Program {
 protected:
  Validate() {
    write("ops.csv",
          "id,op,chip,dtype,input_shapes,attrs,duration_us,mte2_us,scored_on,scored_l2,roofline_us\n"
          "s-1,MatMul,910B,bf16,64x512;512x256,trans_b=1;n=3,10,2,910b2,cold,8\n"
          "s-2,Softmax,950,fp32,256x256,dim=0,20,,950pr,dirty,25\n"
          "t-1,ReduceSum,910B3,fp32,8x64x32,out_shape=64,5,,,,\n"
          "t-2,Conv2D,910B3,fp32,8x8,,5,,,,\n"
          "t-3,Relu,310P,fp32,8x8,,5,,,,\n");
  }
};

TEST_F(Validate, OperatorRowsRunAsTheOpCommandWould) {
  const json rows = result("validate ops.csv --all --set hbm.bandwidth=1TB/s").at("rows");
  const std::string options = " --timing-only --set hbm.bandwidth=1TB/s";
  const json product = task("op matmul 64x512 512x256 --dtype bf16 --set trans_b=1 --chip 910b2" + options);
  EXPECT_EQ(rows[0]["predicted"], product["duration_us"]);
  EXPECT_DOUBLE_EQ(rows[0]["error"], product["duration_us"].get<double>() / 10 - 1);
  EXPECT_DOUBLE_EQ(
      rows[0]["pipes"]["mte2"]["predicted_us"],
      product["core_use"]["cube"]["busy_us"]["mte2"].get<double>() / product["cube_cores"].get<double>());
  EXPECT_EQ(rows[1]["predicted"],
            time_of("op softmax 256x256 --dtype fp32 --set dim=0 --chip 950pr --l2 dirty" + options));
  EXPECT_EQ(rows[2]["predicted"],
            time_of("op reduce_sum 8x64x32 --dtype fp32 --set dim=0,2 --chip 910b3" + options));
  EXPECT_EQ(rows[3]["reason"], "there is no operator for 'Conv2D'");
  EXPECT_THAT(rows[4]["reason"], HasSubstr("unknown chip '310P'"));
}

TEST_F(Validate, ReportListsWhatIsLeftOutAndRepeats) {
  const Outcome run = ascsim("validate ops.csv --out report --jobs 2");
  EXPECT_THAT(run.output, AllOf(HasSubstr("3 rows left out: the table does not score it; --all runs it\n"),
                                testing::Not(HasSubstr("t-1")),
                                HasSubstr("Roofline: median error 22.5% over 2 rows, mean 22.5%.")));
  EXPECT_EQ(read("report/validation.json"), ascsim("validate ops.csv --json --jobs 1").output);
  EXPECT_EQ(read_csv("report/validation.csv").at(1).at("chip"), "950pr");
  EXPECT_THAT(read("report/validation.svg"), HasSubstr("<title>s-2: softmax"));
  const json rows = result("validate ops.csv --only 'SOFT|nothing' --host-time").at("rows");
  ASSERT_EQ(rows.size(), 1);
  EXPECT_TRUE(rows[0].contains("host_seconds"));
}

TEST_F(Validate, ErrorAboveTheLimitFails) {
  EXPECT_EQ(ascsim("validate ops.csv --max-error 1000%").status, 0);
  const Outcome run = ascsim("validate ops.csv --max-error 0.001");
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.errors, HasSubstr("above the limit of 0.001%"));
}

TEST_F(Validate, BadInputIsRefused) {
  write("shape.csv", "op,chip,dtype,input_shapes,duration_us\nRelu,910b,fp16,8,1\nRelu,910b,fp16,8by8,1\n");
  write("zero.csv", "op,chip,dtype,input_shapes,duration_us\nRelu,910b,fp16,8,0\n");
  write("bare.csv", "Op Name,Task Duration(us)\nRelu,1\n");
  shell("cp ops.csv validation.csv");
  for (const auto& [arguments, message] : std::vector<std::pair<std::string, std::string>>{
           {"absent.csv", "cannot read 'absent.csv'"},
           {"shape.csv", "shape.csv:3: input_shapes: '8by8'"},
           {"zero.csv", "zero.csv:2: duration_us: '0' is no measurement"},
           {"bare.csv", "bare.csv:1: no column is titled 'Input Shapes'"},
           {"ops.csv --only '('", "not a regular expression"},
           {"ops.csv --only absent", "matches no row"},
           {"ops.csv --only t-1", "no row can be run"},
           {"ops.csv --set hbm.bandwith=1TB/s", "did you mean 'hbm.bandwidth'"},
           {"ops.csv --max-error low", "not a percentage"},
           {"validation.csv --out .", "input"}}) {
    const Outcome run = ascsim("validate " + arguments);
    EXPECT_EQ(run.status, 2) << arguments;
    EXPECT_THAT(run.errors, HasSubstr(message));
  }
}

TEST_F(Validate, ProfileRunsOnTheChipNamed) {
  write("op_summary.csv",
        "Op Name,OP Type,Task Type,Task Duration(us),Input Shapes,Input Data "
        "Types,aic_mte2_time(us),aiv_vec_time(us)\n"
        "a,Relu,AI_VECTOR_CORE,4,\"\"\"64,1024\"\"\",FLOAT,0,0.5\n"
        "b,Relu,AI_CPU,90,\"\"\"64,1024\"\"\",FLOAT,N/A,N/A\n");
  const json rows = result("validate op_summary.csv --chip 910b4 --l2 warm").at("rows");
  EXPECT_EQ(rows[0]["predicted"], time_of("op relu 64x1024 --dtype fp32 --chip 910b4 --l2 warm"));
  EXPECT_EQ(rows[0]["pipes"].size(), 1);
  EXPECT_EQ(rows[0]["pipes"]["vec"]["measured_us"], 0.5);
  EXPECT_EQ(rows[1]["id"], "line-3");
  EXPECT_THAT(rows[1]["reason"], HasSubstr("AI CPU"));
}

TEST_F(Validate, KernelRowsRunTheirFamilysProgram) {
  write("probe.asc", R"(
#include <cstdio>
#include <string>
#include "acl/acl.h"
#include "kernel_operator.h"
__vector__ __global__ void idle() {}
int main(int count, char** words) {
  const std::string kernel = words[1];
  if (kernel == "kernel=echo") {
    std::printf("skip");
    for (int i = 1; i < count; ++i) std::printf(" <%s>", words[i]);
    return 0;
  }
  if (kernel == "kernel=broken") return 3;
  aclInit(nullptr);
  aclrtSetDevice(0);
  for (int blocks : {40, 2}) idle<<<blocks, nullptr, nullptr>>>();
  aclrtSynchronizeDevice();
  if (kernel == "kernel=rate") std::printf("value 50\n");
})");
  write("index.yaml",
        "chips: [{match: '950', chip: 950pr}, {match: A2, chip: 910b3}, {match: A, chip: a3}]\n"
        "families: {probe: {program: probe.asc}, later: {skip: not written}}\n");
  write("kernels.csv",
        "id,family,chip,cores_used,kernel,dtype,shape,config,metric,value,unit,grade\n"
        "k1,probe,\"A2 (20, or so)\",2,idle,,,,task_duration,0.002,ms,A\n"
        "k2,probe,910b3,2,rate,,,,bandwidth,100,GB/s,C\n"
        "k3,probe,A2,2,echo,fp16,32 B,a=1 2;same address,task_duration,1,us,A\n"
        "k4,later,950dt,2,idle,,,,task_duration,1,us,A\n"
        "k5,probe,A2,2,broken,,,,task_duration,1,us,B\n"
        "k6,probe,A2,2,idle,,,,counter_interval,1,ticks,B\n");
  const Outcome run = ascsim("validate kernels.csv --families index.yaml --json");
  EXPECT_EQ(run.status, 1) << run.errors;
  const json report = json::parse(run.output);
  const json& rows = report["rows"];
  const json direct = json::parse(ascsim("exec $PWD/probe.asc --chip 910b3 --json -- kernel=idle").errors);
  EXPECT_DOUBLE_EQ(rows[0]["predicted"], direct["tasks"][1]["duration_us"].get<double>() / 1000);
  EXPECT_DOUBLE_EQ(rows[1]["error"], 1);
  EXPECT_EQ(rows[2]["reason"],
            "<kernel=echo> <dtype=fp16> <shape=32 B> <cores=2> <metric=task_duration> <unit=us> <a=1 2> "
            "<same address>");
  EXPECT_EQ(rows[3]["reason"], "not written");
  EXPECT_EQ(rows[3]["chip"], "950dt");
  EXPECT_EQ(rows[4]["status"], "failed");
  EXPECT_EQ(rows[5]["reason"], "the program printed no value in ticks");
  EXPECT_EQ(report["kernels"][0]["rows"], 1);
  EXPECT_EQ(report["kernels"][0]["arch"], 2201);
}

}  // namespace
}  // namespace ascsim
