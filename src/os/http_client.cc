#include "os/http_client.h"

#define CURL_DISABLE_TYPECHECK
#include <fcntl.h>
#include <sys/mman.h>

#include <memory>
#include <mutex>
#include <thread>

#include <curl/curl.h>
#include <fmt/format.h>

#include "base/text.h"
#include "base/url.h"
#include "os/descriptor.h"
#include "os/machine.h"
#include "os/shared_library.h"

// Only what curl 7.61 has, which is RHEL 8's.

namespace inquest {
namespace {

struct Curl {
  SharedLibrary library{"libcurl.so.4", "libcurl-gnutls.so.4"};
  INQUEST_IMPORT(curl_global_init);
  INQUEST_IMPORT(curl_easy_init);
  INQUEST_IMPORT(curl_easy_cleanup);
  INQUEST_IMPORT(curl_easy_setopt);
  INQUEST_IMPORT(curl_easy_strerror);
  INQUEST_IMPORT(curl_slist_append);
  INQUEST_IMPORT(curl_slist_free_all);
  INQUEST_IMPORT(curl_multi_init);
  INQUEST_IMPORT(curl_multi_cleanup);
  INQUEST_IMPORT(curl_multi_add_handle);
  INQUEST_IMPORT(curl_multi_remove_handle);
  INQUEST_IMPORT(curl_multi_perform);
  INQUEST_IMPORT(curl_multi_wait);
  INQUEST_IMPORT(curl_multi_info_read);
  bool isReady = library.isWhole() && curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK;
};

const Curl& curl() {
  static const Curl loaded;
  return loaded;
}

/// That curl takes keys only as files, and a key must not touch the disk.
std::string pathOfPem(const std::string& pem) {
  static std::mutex mutex;
  // By process, since a detached copy of this one has closed its files.
  static std::map<std::pair<pid_t, std::string>, Descriptor> files;
  const std::scoped_lock lock(mutex);
  Descriptor& file = files[{getpid(), pem}];
  if (!file) {
    file = Descriptor(memfd_create("inquest-pem", MFD_CLOEXEC));
    file.writeAll(pem);
  }
  return fmt::format("/proc/self/fd/{}", file.get());
}

/// Holds a transfer among this thread's open connections. One that starts in the middle of another has its own.
class Connections {
 public:
  explicit Connections(CURL* transfer) : transfer_(transfer) {
    if (idle().empty()) idle().emplace_back(curl().curl_multi_init(), curl().curl_multi_cleanup);
    pool_ = std::move(idle().back());
    idle().pop_back();
    curl().curl_multi_add_handle(pool_.get(), transfer_);
  }
  Connections(const Connections&) = delete;
  Connections& operator=(const Connections&) = delete;
  ~Connections() {
    curl().curl_multi_remove_handle(pool_.get(), transfer_);
    idle().push_back(std::move(pool_));
  }

  CURLM* get() const { return pool_.get(); }

 private:
  static std::vector<std::shared_ptr<CURLM>>& idle() {
    thread_local std::vector<std::shared_ptr<CURLM>> pools;
    return pools;
  }

  CURL* transfer_;
  std::shared_ptr<CURLM> pool_;
};

class Transfer {
 public:
  Transfer(const HttpRequest& request, const Url& url) : request_(request) {
    set(CURLOPT_URL, request.url.c_str());
    set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
    set(CURLOPT_USERAGENT, "inquest");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_PATH_AS_IS, 1L);
    set(CURLOPT_TCP_KEEPALIVE, 1L);
    set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    set(CURLOPT_ERRORBUFFER, error_.data());
    set(CURLOPT_CONNECTTIMEOUT, 10L);
    set(CURLOPT_TIMEOUT_MS, static_cast<long>(std::chrono::ceil<std::chrono::milliseconds>(request.timeout).count()));
    set(CURLOPT_HEADERFUNCTION, &Transfer::onHeader);
    set(CURLOPT_HEADERDATA, this);
    set(CURLOPT_WRITEFUNCTION, &Transfer::onBody);
    set(CURLOPT_WRITEDATA, this);
    if (request.method != "GET") {
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
      set(CURLOPT_POSTFIELDS, request.body.data());
    }
    for (const std::string& header : request.headers) headers_ = curl().curl_slist_append(headers_, header.c_str());
    headers_ = curl().curl_slist_append(headers_, "Expect:");
    set(CURLOPT_HTTPHEADER, headers_);
    setRoute(url);
    setTls(url);
  }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() {
    curl().curl_easy_cleanup(handle_);
    curl().curl_slist_free_all(headers_);
    curl().curl_slist_free_all(connectTo_);
  }

  Result<HttpResponse> run() {
    const Connections connections(handle_);
    const CURLcode code = drive(connections.get());
    if (response_.body.size() > request_.largestBody)
      return failure(fmt::format("the answer is larger than {} MB", request_.largestBody >> 20U));
    if (headerBytes_ > kLargestHeaders)
      return failure(fmt::format("the answer's headers are larger than {} kB", kLargestHeaders >> 10U));
    if (code == CURLE_OK) return std::move(response_);
    if (code == CURLE_OPERATION_TIMEDOUT) return failure("no answer in time");
    return failure(error_.front() == '\0' ? curl().curl_easy_strerror(code) : error_.data());
  }

 private:
  using Clock = std::chrono::steady_clock;
  /// Older releases of curl set no limit of their own.
  static constexpr size_t kLargestHeaders = size_t{256} << 10U;

  template <typename Value>
  void set(CURLoption option, Value value) {
    (curl().curl_easy_setopt)(handle_, option, value);
  }

  void setRoute(const Url& url) {
    const bool isGrpc = !request_.grpcSocket.empty() || request_.isPlainGrpc;
    set(CURLOPT_HTTP_VERSION, static_cast<long>(isGrpc ? CURL_HTTP_VERSION_2_PRIOR_KNOWLEDGE : CURL_HTTP_VERSION_1_1));
    if (isGrpc) {
      if (!request_.isPlainGrpc) set(CURLOPT_UNIX_SOCKET_PATH, request_.grpcSocket.c_str());
      // curl 7.88 fails on the second call of such a connection.
      set(CURLOPT_FORBID_REUSE, 1L);
    }
    // Like kubectl, it takes no proxy from the environment for this machine, and heeds HTTP_PROXY in capitals.
    if (!request_.proxy.empty() || isGrpc || url.isLoopback()) {
      set(CURLOPT_PROXY, request_.proxy.c_str());
      set(CURLOPT_NOPROXY, "");
    } else if (const std::string proxy(environmentVariable("HTTP_PROXY")); url.scheme == "http" && !proxy.empty()) {
      set(CURLOPT_PROXY, proxy.c_str());
    }
  }

  void setTls(const Url& url) {
    const TlsOptions& tls = request_.tls;
    if (!tls.authority.empty()) {
      set(CURLOPT_CAINFO, pathOfPem(tls.authority).c_str());
      set(CURLOPT_CAPATH, nullptr);
    }
    if (!tls.certificate.empty()) {
      set(CURLOPT_SSLCERT, pathOfPem(tls.certificate).c_str());
      set(CURLOPT_SSLKEY, pathOfPem(tls.key).c_str());
    }
    if (tls.isInsecure) {
      set(CURLOPT_SSL_VERIFYPEER, 0L);
      set(CURLOPT_SSL_VERIFYHOST, 0L);
    }
    if (tls.serverName.empty()) return;
    std::string renamed = request_.url;
    set(CURLOPT_URL,
        renamed.replace(renamed.find(url.host, url.scheme.size()), url.host.size(), tls.serverName).c_str());
    connectTo_ = curl().curl_slist_append(nullptr, fmt::format("::{}:", url.host).c_str());
    set(CURLOPT_CONNECT_TO, connectTo_);
  }

  CURLcode drive(CURLM* connections) {
    for (int running = 1; curl().curl_multi_perform(connections, &running) == CURLM_OK;) {
      // Not from inside curl, since it may throw, or send a request itself.
      if (request_.onData && response_.status < 300 && !response_.body.empty()) {
        if (!request_.onData(std::exchange(response_.body, {}))) return CURLE_OK;
        lastData_ = Clock::now();
      }
      if (running == 0) {
        int left = 0;
        const CURLMsg* message = curl().curl_multi_info_read(connections, &left);
        return message == nullptr ? CURLE_RECV_ERROR : message->data.result;
      }
      if (request_.stop.stop_requested()) return CURLE_ABORTED_BY_CALLBACK;
      if (request_.quiet && response_.status != 0 && Clock::now() - lastData_ > *request_.quiet) return CURLE_OK;
      int ready = 0;
      curl().curl_multi_wait(connections, nullptr, 0, request_.quiet ? 50 : 250, &ready);
      // With no socket yet, it returns at once.
      if (ready == 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return CURLE_RECV_ERROR;
  }

  static size_t onHeader(const char* data, size_t /*one*/, size_t size, Transfer* self) {
    const std::string_view line(data, size);
    self->lastData_ = Clock::now();
    self->headerBytes_ += size;
    if (self->headerBytes_ > kLargestHeaders) return 0;
    if (line.starts_with("HTTP/")) {
      self->response_.status = static_cast<int>(parseInteger(line.substr(line.find(' ') + 1, 3)).value_or(0));
    } else if (const size_t colon = line.find(':'); colon != std::string_view::npos) {
      self->response_.headers[lowerCased(line.substr(0, colon))] = trim(line.substr(colon + 1));
    }
    return size;
  }

  static size_t onBody(const char* data, size_t /*one*/, size_t size, Transfer* self) {
    self->response_.body.append(data, size);
    self->lastData_ = Clock::now();
    return self->response_.body.size() > self->request_.largestBody ? 0 : size;
  }

  const HttpRequest& request_;
  CURL* handle_ = curl().curl_easy_init();
  curl_slist* headers_ = nullptr;
  curl_slist* connectTo_ = nullptr;
  std::array<char, CURL_ERROR_SIZE> error_{};
  HttpResponse response_;
  size_t headerBytes_ = 0;
  Clock::time_point lastData_;
};

}  // namespace

Result<HttpResponse> sendHttp(const HttpRequest& request) {
  if (!curl().isReady) return failure("libcurl.so.4 cannot be loaded; install libcurl");
  const auto url = parseUrl(request.url);
  if (!url) return failure("the address must start with http:// or https://");
  for (const std::string& header : request.headers) {
    if (header.find_first_of(std::string_view("\r\n\0", 3)) != std::string::npos)
      return failure(fmt::format("the value for {} holds a line break", header.substr(0, header.find(':'))));
  }
  return Transfer(request, *url).run();
}

}  // namespace inquest
