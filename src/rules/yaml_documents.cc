#include "rules/yaml_documents.h"

#include <map>
#include <sstream>
#include <utility>

#include <yaml-cpp/eventhandler.h>

namespace inquest {
namespace {

/// Throws at a document that starts where the one before it did, and at an alias that repeats too much.
class GrowthGuard final : public YAML::EventHandler {
 public:
  explicit GrowthGuard(size_t textSize) : mostBytes_(2 * kBytesOfNode * (textSize + 1)) {}

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(start_, mark.pos) == mark.pos) throw YAML::ParserException(mark, "no value can start like this");
    bytesByAnchor_.clear();
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& /*mark*/, YAML::anchor_t anchor) override { addLeaf(anchor, 0); }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    // One that is not there yet contains its own alias.
    const auto repeated = bytesByAnchor_.find(anchor);
    if (repeated == bytesByAnchor_.end() || bytes_ + repeated->second > mostBytes_)
      throw YAML::ParserException(mark, "its aliases repeat too much");
    bytes_ += repeated->second;
  }
  void OnScalar(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    addLeaf(anchor, value.size());
  }
  void OnSequenceStart(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapStart(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(anchor);
  }
  void OnMapEnd() override { close(); }

 private:
  static constexpr size_t kBytesOfNode = 32;

  void open(YAML::anchor_t anchor) {
    openNodes_.emplace_back(anchor, bytes_);
    bytes_ += kBytesOfNode;
  }
  void close() {
    const auto [anchor, bytesBefore] = openNodes_.back();
    openNodes_.pop_back();
    bytesByAnchor_[anchor] = bytes_ - bytesBefore;
  }
  void addLeaf(YAML::anchor_t anchor, size_t size) {
    open(anchor);
    bytes_ += size;
    close();
  }

  int start_ = -1;
  size_t mostBytes_;
  /// With the aliases expanded.
  size_t bytes_ = 0;
  std::vector<std::pair<YAML::anchor_t, size_t>> openNodes_;
  std::map<YAML::anchor_t, size_t> bytesByAnchor_;
};

}  // namespace

std::vector<YAML::Node> loadYamlDocuments(const std::string& yaml) {
  std::istringstream stream(yaml);
  YAML::Parser parser(stream);
  GrowthGuard guard(yaml.size());
  while (parser.HandleNextDocument(guard)) {
  }
  return YAML::LoadAll(yaml);
}

}  // namespace inquest
