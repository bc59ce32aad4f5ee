#pragma once

#include <mutex>

#include "base/text.h"
#include "os/http/http_server.h"
#include "store/store_error.h"

namespace inquest {

/// A server on loopback that gives each of its answers once, and then 404.
class ScriptedServer {
 public:
  struct Answer {
    /// It goes to the first request that has this in its path or query.
    std::string word;
    std::string body;
    int status = 200;
  };

  void script(std::vector<Answer> answers) {
    const std::scoped_lock lock(mutex_);
    answers_ = std::move(answers);
  }
  size_t answersLeft() const {
    const std::scoped_lock lock(mutex_);
    return answers_.size();
  }
  std::string url() const { return server_->url(); }

 private:
  HttpReply answer(const HttpCall& call) {
    call.readBody();
    const std::string target = call.path + formatQuery(call.query);
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find_if(answers_, [&](const Answer& one) { return contains(target, one.word); });
    if (found == answers_.end()) return {"text/plain", "", 404};
    HttpReply reply{"application/json", std::move(found->body), found->status};
    answers_.erase(found);
    return reply;
  }

  mutable std::mutex mutex_;
  std::vector<Answer> answers_;
  std::unique_ptr<HttpServer> server_ =
      orThrow(HttpServer::start({.address = "127.0.0.1:0", .largestBody = size_t{1} << 20U},
                                [this](const HttpCall& call) { return answer(call); }));
};

}  // namespace inquest
