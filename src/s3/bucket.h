#pragma once

#include <mutex>

#include "model/settings.h"
#include "os/http_client.h"
#include "s3/signature.h"
#include "store/files/blob_store.h"

namespace inquest {

/// The objects under one prefix of a bucket, in any store that speaks S3.
class Bucket final : public BlobStore {
 public:
  /// `folders` are searched for the credentials' command.
  Bucket(BucketSettings settings, std::vector<std::string> folders)
      : settings_(std::move(settings)), folders_(std::move(folders)) {}

  void put(const std::string& key, std::string_view bytes) override { send("PUT", key, {}, bytes); }
  std::optional<std::string> get(const std::string& key) override;
  void remove(const std::string& key) override { send("DELETE", key, {}, {}); }
  std::vector<StoredFile> list(const std::string& folder) override;

 private:
  /// A success, or the word that there is no such key. An empty key means the bucket.
  HttpResponse send(const std::string& method, const std::string& key, const Query& query, std::string_view body);
  S3Credentials credentials();

  BucketSettings settings_;
  std::vector<std::string> folders_;
  std::mutex mutex_;
  S3Credentials fromCommand_;
  Instant commandDue_;
};

}  // namespace inquest
