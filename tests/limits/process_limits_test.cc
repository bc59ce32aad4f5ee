// The limits on children and threads. docs/security.md lists them.
#include <pthread.h>
#include <sys/wait.h>

#include <gmock/gmock.h>

#include "os/child.h"
#include "os/http/http_server.h"
#include "os/http_client.h"

namespace inquest {
namespace {

TEST(ProcessLimits, AChildsOutputIsWholeOrRefusedEvenIfItHasEnded) {
  const auto printing = [](size_t size) {
    Child child = Child::call([size] { return std::string(size, 'x'); }, {.timeout = std::chrono::minutes(1)});
    siginfo_t ended{};
    waitid(P_ALL, 0, &ended, WEXITED | WNOWAIT);
    return child.finish();
  };
  EXPECT_EQ(printing(size_t{64} << 20U).out.size(), size_t{64} << 20U);
  const Finished flood = printing((size_t{64} << 20U) + 1);
  EXPECT_FALSE(flood.ok());
  EXPECT_EQ(flood.problem(), "more than 64 MB of output");
}

TEST(ProcessLimits, AServerThatCannotStartAThreadLosesOnlyThatConnection) {
  const auto server = HttpServer::start({"127.0.0.1:0"}, [](const HttpCall&) { return HttpReply{{}, "ok"}; }).value();
  const auto ask = [&] { return sendHttp({.url = server->url()}); };
  ASSERT_TRUE(ask());
  pthread_attr_t usual{};
  pthread_attr_t impossible{};
  pthread_getattr_default_np(&usual);
  pthread_attr_init(&impossible);
  pthread_attr_setstacksize(&impossible, size_t{1} << 60U);
  pthread_setattr_default_np(&impossible);
  EXPECT_FALSE(ask());
  pthread_setattr_default_np(&usual);
  EXPECT_EQ(ask().value().body, "ok");
  pthread_attr_destroy(&impossible);
  pthread_attr_destroy(&usual);
}

}  // namespace
}  // namespace inquest
