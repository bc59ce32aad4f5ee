#pragma once

#include "store/files/part_store.h"

namespace inquest {

/// A folder for each part.
class FolderParts final : public PartStore {
 public:
  explicit FolderParts(std::string root) : root_(std::move(root)) {}

  std::vector<StoredFile> files(const std::string& part) override { return FolderBlobs(folderOf(part)).list({}); }
  uint64_t append(const std::string& part, const StoredFile& file, std::string_view bytes) override;
  void removeFile(const std::string& part, const std::string& name) override {
    FolderBlobs(folderOf(part)).remove(name);
  }
  void remove(const std::string& part) override { FolderBlobs(root_).removeAll(part + "/"); }
  std::string folderOf(const std::string& part) override { return root_ + "/" + part; }

  const std::string& root() const { return root_; }

 private:
  std::string root_;
};

}  // namespace inquest
