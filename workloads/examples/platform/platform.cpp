// A SystemC platform of a host, an NPU and a memory of its own: platform [GB/s]
#include <acl/acl.h>
#include <aclnnop/aclnn_relu.h>
#include <ascsim/npu.h>
#include <tlm_utils/simple_target_socket.h>

#include <algorithm>
#include <cstdio>
#include <vector>

using sc_core::SC_NS;
using sc_core::sc_time;
using sc_core::sc_time_stamp;

// One channel that serves accesses in turn.
class Memory : public sc_core::sc_module {
 public:
  tlm_utils::simple_target_socket<Memory> socket{"socket"};
  sc_time busy;
  unsigned long bytes_read = 0;

  Memory(const sc_core::sc_module_name& name, double bytes_per_ns) : sc_module(name), rate_(bytes_per_ns) {
    socket.register_b_transport(this, &Memory::transport);
  }

 private:
  void transport(tlm::tlm_generic_payload& payload, sc_time& delay) {
    const sc_time service(payload.get_data_length() / rate_, SC_NS), latency(100, SC_NS);
    free_at_ = std::max(free_at_, sc_time_stamp()) + service;
    delay = std::max(free_at_ - sc_time_stamp(), delay + service) + latency;
    busy += service;
    if (payload.is_read()) bytes_read += payload.get_data_length();
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }

  double rate_;
  sc_time free_at_;
};

class Host : public sc_core::sc_module {
 public:
  bool passed = false;

  SC_CTOR(Host) { SC_THREAD(run); }

 private:
  static void check(int status) {
    if (status != ACL_SUCCESS) SC_REPORT_FATAL("host", aclGetRecentErrMsg());
  }

  void run() {
    const int64_t elements = 1 << 20, stride = 1;
    const size_t bytes = elements * sizeof(float);
    std::vector<float> input(elements), output(elements);
    for (int64_t i = 0; i < elements; ++i) input[i] = static_cast<float>(i % 7 - 3);

    check(aclInit(nullptr));
    check(aclrtSetDevice(0));
    void *data = nullptr, *workspace = nullptr;
    check(aclrtMalloc(&data, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    check(aclrtMemcpy(data, bytes, input.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE));
    aclTensor* x = aclCreateTensor(&elements, 1, ACL_FLOAT, &stride, 0, ACL_FORMAT_ND, &elements, 1, data);
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    check(aclnnReluGetWorkspaceSize(x, x, &size, &executor));
    if (size > 0) check(aclrtMalloc(&workspace, size, ACL_MEM_MALLOC_HUGE_FIRST));

    const sc_time start = sc_time_stamp();
    check(aclnnRelu(workspace, size, executor, nullptr));
    wait(5, sc_core::SC_US);  // the chip works on meanwhile
    check(aclrtSynchronizeDevice());
    std::printf("relu took %.2f us\n", (sc_time_stamp() - start).to_seconds() * 1e6);

    check(aclrtMemcpy(output.data(), bytes, data, bytes, ACL_MEMCPY_DEVICE_TO_HOST));
    passed = std::equal(input.begin(), input.end(), output.begin(),
                        [](float in, float out) { return out == std::max(in, 0.0F); });
    aclDestroyTensor(x);
    check(aclrtResetDevice(0));
    check(aclFinalize());
    sc_core::sc_stop();
  }
};

int sc_main(int argc, char** argv) {
  sc_core::sc_set_time_resolution(1, sc_core::SC_FS);
  Memory memory("memory", argc > 1 ? std::stod(argv[1]) : 100);
  ascsim::NpuOptions options;
  options.chip = "910b";
  options.settings = {"l2.size=96MiB"};
  options.memory_busy = [&] { return memory.busy; };
  ascsim::Npu npu("npu", options);
  npu.memory.bind(memory.socket);
  Host host("host");

  sc_core::sc_start();
  std::printf("%lu bytes read from memory\n%s\n", memory.bytes_read, host.passed ? "PASS" : "FAIL");
  return host.passed ? 0 : 1;
}
