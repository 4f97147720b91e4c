#include "tests/runtime/acl_fixture.h"

namespace ascsim {
namespace {

using namespace std::chrono_literals;

class AclModels : public AclTest {
 protected:
  aclmdlRI capture(aclrtStream stream, const std::function<void()>& work) {
    aclmdlRI model = nullptr;
    EXPECT_OK(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    work();
    capture_result = aclmdlRICaptureEnd(stream, &model);
    return model;
  }
  static void order(aclrtStream before, aclrtStream after) {
    aclrtEvent event = new_event();
    EXPECT_OK(aclrtRecordEvent(event, before));
    EXPECT_OK(aclrtStreamWaitEvent(after, event));
  }
  static aclrtStream bound_stream(aclmdlRI model, std::uint32_t flag) {
    aclrtStream stream = new_stream(ACL_STREAM_PERSISTENT);
    EXPECT_OK(aclmdlRIBindStream(model, stream, flag));
    return stream;
  }

  aclError capture_result = ACL_SUCCESS;
};

TEST_F(AclModels, AReplayKeepsForksAndJoinsAndIsOneUnit) {
  aclmdlRI model = capture(first, [&] {
    note(first, 'a', 1ms);
    order(first, second);
    note(second, 'c', 1ms);
    note(first, 'b');
    order(second, first);
    note(first, 'd');
  });
  EXPECT_OK(capture_result);
  EXPECT_OK(aclrtSynchronizeDevice());
  EXPECT_EQ(log, "");
  EXPECT_OK(aclmdlRIExecuteAsync(model, first));
  EXPECT_OK(aclmdlRIExecuteAsync(model, second));
  note(second, 'e');
  EXPECT_OK(aclmdlRIDestroy(model));
  EXPECT_OK(aclrtSynchronizeDevice());
  EXPECT_EQ(log, "abcdabcde");
}

TEST_F(AclModels, IllegalCapturesFailWithTheDocumentedCodes) {
  void* data = device_bytes(4);
  EXPECT_EQ(aclmdlRICaptureBegin(nullptr, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL), ACL_ERROR_RT_PARAM_INVALID);
  capture(first, [&] { order(first, second); });
  EXPECT_EQ(capture_result, ACL_ERROR_RT_STREAM_UNJOINED);
  capture(first, [&] { EXPECT_EQ(aclrtSynchronizeStream(first), ACL_ERROR_RT_STREAM_CAPTURED); });
  EXPECT_EQ(capture_result, ACL_ERROR_RT_STREAM_CAPTURE_INVALIDATED);
  capture(first, [&] {
    int pageable = 0;
    EXPECT_EQ(aclrtMemset(data, 4, 0, 4), ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT);
    EXPECT_EQ(aclrtMemcpyAsync(data, 4, &pageable, 4, ACL_MEMCPY_DEFAULT, first), ACL_ERROR_RT_PARAM_INVALID);
    EXPECT_EQ(aclrtMemcpyAsync(data, 4, &pageable, 4, ACL_MEMCPY_DEFAULT, second),
              ACL_ERROR_RT_CAPTURE_MODE_BLOCK_ASYNC);
    auto mode = ACL_MODEL_RI_CAPTURE_MODE_RELAXED;
    EXPECT_OK(aclmdlRICaptureThreadExchangeMode(&mode));
    EXPECT_OK(aclrtMemset(data, 4, 0, 4));
    EXPECT_OK(aclmdlRICaptureThreadExchangeMode(&mode));
  });
  EXPECT_OK(capture_result);
}

TEST_F(AclModels, AFaultEndsTheReplay) {
  aclmdlRI model = capture(first, [&] {
    fault(first);
    note(first, 'a');
  });
  for (int i = 0; i < 2; ++i) EXPECT_EQ(aclmdlRIExecute(model, -1), ACL_ERROR_RT_MODEL_EXECUTE);
  EXPECT_EQ(log, "");
}

TEST_F(AclModels, ExternalRecordsAndWaitsLinkTwoModels) {
  aclrtEvent event = nullptr;
  EXPECT_OK(aclrtCreateEventExWithFlag(&event, ACL_EVENT_SYNC));
  aclmdlRI producer = capture(first, [&] {
    note(first, 'a', 1ms);
    EXPECT_OK(aclrtRecordEventWithFlag(event, first, ACL_EVENT_RECORD_EXTERNAL));
  });
  aclmdlRI consumer = capture(second, [&] {
    EXPECT_OK(aclrtStreamWaitEventWithFlag(second, event, 0, ACL_EVENT_WAIT_EXTERNAL));
    note(second, 'b');
  });
  for (int i = 0; i < 2; ++i) {
    EXPECT_OK(aclmdlRIExecuteAsync(producer, first));
    EXPECT_OK(aclmdlRIExecuteAsync(consumer, second));
  }
  EXPECT_OK(aclrtSynchronizeDevice());
  EXPECT_EQ(log, "abab");
}

TEST_F(AclModels, AGroupIsReplacedWhileTheReplayWaitsForIt) {
  aclrtEvent updated = nullptr;
  EXPECT_OK(aclrtCreateEventWithFlag(&updated, ACL_EVENT_EXTERNAL));
  aclrtTaskGrp group = nullptr;
  aclmdlRI model = capture(first, [&] {
    EXPECT_OK(aclrtStreamWaitEvent(first, updated));
    EXPECT_OK(aclrtResetEvent(updated, first));
    EXPECT_OK(aclmdlRICaptureTaskGrpBegin(first));
    note(first, '-');
    EXPECT_OK(aclmdlRICaptureTaskGrpEnd(first, &group));
  });
  for (const char mark : {'a', 'b'}) {
    EXPECT_OK(aclmdlRIExecuteAsync(model, first));
    EXPECT_OK(aclmdlRICaptureTaskUpdateBegin(second, group));
    note(second, mark);
    EXPECT_OK(aclmdlRICaptureTaskUpdateEnd(second));
    EXPECT_OK(aclrtRecordEvent(updated, second));
    EXPECT_OK(aclrtSynchronizeDevice());
  }
  EXPECT_EQ(log, "ab");
  EXPECT_OK(aclmdlRICaptureTaskUpdateBegin(second, group));
  EXPECT_EQ(aclmdlRICaptureTaskUpdateEnd(second), ACL_ERROR_RT_PARAM_INVALID);
}

TEST_F(AclModels, LabelsMakeALoop) {
  auto* left = upload<std::uint32_t>({3});
  aclmdlRI model = nullptr;
  EXPECT_OK(aclmdlRIBuildBegin(&model, 0));
  aclrtStream head = bound_stream(model, ACL_MODEL_STREAM_FLAG_HEAD);
  aclrtLabel labels[2];
  for (aclrtLabel& label : labels) EXPECT_OK(aclrtCreateLabel(&label));
  aclrtLabelList list = nullptr;
  EXPECT_OK(aclrtCreateLabelList(labels, 2, &list));
  EXPECT_OK(aclrtSetLabel(labels[1], head));
  run(head, [&] { log += std::to_string(--*left); });
  EXPECT_OK(aclrtSwitchLabelByIndex(left, 2, list, head));
  note(head, '!');
  EXPECT_OK(aclrtSetLabel(labels[0], head));
  EXPECT_OK(aclmdlRIEndTask(model, head));
  EXPECT_OK(aclmdlRIBuildEnd(model, nullptr));
  EXPECT_OK(aclmdlRIExecute(model, -1));
  EXPECT_EQ(log, "210");
}

TEST_F(AclModels, ASwitchLeavesItsStreamOnlyIfTrue) {
  int* values = upload<int>({-1, 0});
  aclmdlRI model = nullptr;
  EXPECT_OK(aclmdlRIBuildBegin(&model, 0));
  aclrtStream head = bound_stream(model, ACL_MODEL_STREAM_FLAG_HEAD);
  aclrtStream branch = bound_stream(model, ACL_MODEL_STREAM_FLAG_DEFAULT);
  aclrtStream tail = bound_stream(model, ACL_MODEL_STREAM_FLAG_DEFAULT);
  EXPECT_OK(aclrtSwitchStream(values, ACL_RT_LESS, values + 1, ACL_RT_SWITCH_INT32, branch, nullptr, head));
  note(head, 'f');
  note(branch, 't');
  for (aclrtStream stream : {head, branch}) EXPECT_OK(aclrtActiveStream(tail, stream));
  EXPECT_OK(aclmdlRIEndTask(model, tail));
  EXPECT_OK(aclmdlRIBuildEnd(model, nullptr));
  EXPECT_OK(aclmdlRIExecute(model, -1));
  EXPECT_OK(aclrtMemset(values, 4, 0, 4));
  EXPECT_OK(aclmdlRIExecute(model, -1));
  EXPECT_EQ(log, "tf");
}

TEST_F(AclModels, AStreamCanWaitForARecordThatAReplayHasYetToReach) {
  aclrtEvent event = new_event();
  aclmdlRI model = capture(first, [&] {
    note(first, 'a', 1ms);
    EXPECT_OK(aclrtRecordEvent(event, first));
  });
  EXPECT_OK(aclrtStreamWaitEvent(second, event));
  note(second, 'b');
  EXPECT_OK(aclmdlRIExecuteAsync(model, first));
  EXPECT_OK(aclrtSynchronizeDevice());
  EXPECT_EQ(log, "ab");
}

}  // namespace
}  // namespace ascsim
