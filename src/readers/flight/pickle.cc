#include "readers/flight/pickle.h"

#include <bit>
#include <unordered_map>
#include <utility>
#include <vector>

#include <boost/json/serialize.hpp>
#include <fmt/format.h>

namespace inquest {
namespace {

constexpr size_t kDeepestPickle = 64;
// Stack frames are shared through the memo, so an honest dump does grow many times over.
constexpr size_t kMostPickleBytes = size_t{512} << 20U;
constexpr size_t kPickleGrowth = 400;
constexpr size_t kMostPickleNodes = size_t{4} << 20U;

/// Values refer to each other by index, because a list can be filled after the memo has shared it.
struct PickleNode {
  enum class Kind : uint8_t { kScalar, kList, kDict };
  Kind kind = Kind::kScalar;
  Json scalar;
  std::vector<size_t> items;  ///< A dict's keys and values alternate.
};

class Unpickler {
 public:
  explicit Unpickler(std::string_view bytes)
      : bytes_(bytes), budget_(std::min(kMostPickleBytes, (size_t{1} << 20U) + kPickleGrowth * bytes.size())) {}

  Result<Json> parse() {
    while (problem_.empty()) {
      const auto opcode = static_cast<uint8_t>(number(1));
      if (opcode == '.' || !problem_.empty()) break;
      if (!pushScalar(opcode) && !buildContainer(opcode) && !keepBooks(opcode)) refuse(opcode);
    }
    const size_t root = top();
    Json value = expand(root, 0);
    if (!problem_.empty()) return failure(fmt::format("the pickle {} (at byte {})", problem_, at_));
    return value;
  }

 private:
  using Kind = PickleNode::Kind;

  void fail(std::string_view problem) {
    if (problem_.empty()) problem_ = problem;
  }

  void refuse(uint8_t opcode) {
    constexpr std::string_view kCode = "cRbioPQ\x81\x82\x83\x84\x92\x93";
    const bool isCode = kCode.find(static_cast<char>(opcode)) != std::string_view::npos;
    fail(isCode ? "names a class or makes a call, and only plain data is read" : "has an unknown instruction");
  }

  std::string_view take(uint64_t count) {
    if (count > bytes_.size() - at_) {
      fail("is cut short");
      return {};
    }
    at_ += count;
    return bytes_.substr(at_ - count, count);
  }

  uint64_t number(size_t width) {
    uint64_t value = 0;
    unsigned shift = 0;
    for (const char c : take(width)) value |= uint64_t{static_cast<uint8_t>(c)} << std::exchange(shift, shift + 8);
    return value;
  }

  /// Null if it needs more than 64 bits.
  Json signedNumber(uint64_t width) {
    if (width > 8) {
      take(width);
      return nullptr;
    }
    if (width == 0) return 0;
    const uint64_t sign = uint64_t{1} << (8 * width - 1);
    return static_cast<int64_t>((number(width) ^ sign) - sign);
  }

  double bigEndianDouble() {
    uint64_t bits = 0;
    for (const char c : take(8)) bits = bits << 8U | static_cast<uint8_t>(c);
    return std::bit_cast<double>(bits);
  }

  void push(PickleNode node) {
    if (nodes_.size() >= kMostPickleNodes) fail("holds too many values");
    stack_.push_back(nodes_.size());
    nodes_.push_back(std::move(node));
  }

  size_t top() {
    if (!stack_.empty()) return stack_.back();
    fail("is malformed");
    return 0;
  }

  std::vector<size_t> pop(size_t count) {
    if (count > stack_.size()) {
      fail("is malformed");
      return {};
    }
    std::vector<size_t> items(stack_.end() - static_cast<ptrdiff_t>(count), stack_.end());
    stack_.resize(stack_.size() - count);
    return items;
  }

  std::vector<size_t> popToMark() {
    if (marks_.empty() || marks_.back() > stack_.size()) {
      fail("is malformed");
      return {};
    }
    const size_t count = stack_.size() - marks_.back();
    marks_.pop_back();
    return pop(count);
  }

  void addTo(Kind kind, const std::vector<size_t>& items) {
    PickleNode& node = nodes_[top()];
    if (node.kind != kind || (kind == Kind::kDict && items.size() % 2 != 0)) {
      fail("is malformed");
      return;
    }
    node.items.insert(node.items.end(), items.begin(), items.end());
  }

  void recall(uint64_t key) {
    const auto found = memo_.find(key);
    if (found == memo_.end()) {
      fail("is malformed");
      return;
    }
    if (stack_.size() >= kMostPickleNodes) fail("holds too many values");
    stack_.push_back(found->second);
  }

  // clang-format off
  bool pushScalar(uint8_t opcode) {
    Json value;
    switch (opcode) {
      case 'N': break;
      case 0x88: value = true; break;
      case 0x89: value = false; break;
      case 'K': value = static_cast<int64_t>(number(1)); break;
      case 'M': value = static_cast<int64_t>(number(2)); break;
      case 'J': value = signedNumber(4); break;
      case 0x8a: value = signedNumber(number(1)); break;
      case 0x8b: value = signedNumber(number(4)); break;
      case 'G': value = bigEndianDouble(); break;
      case 'U': case 'C': case 0x8c: value = take(number(1)); break;
      case 'X': case 'T': case 'B': value = take(number(4)); break;
      case 0x8d: case 0x8e: value = take(number(8)); break;
      default: return false;
    }
    push({Kind::kScalar, std::move(value)});
    return true;
  }

  bool buildContainer(uint8_t opcode) {
    switch (opcode) {
      case ']': case ')': push({Kind::kList}); break;
      case '}': push({Kind::kDict}); break;
      case 't': case 'l': push({Kind::kList, nullptr, popToMark()}); break;
      case 0x85: case 0x86: case 0x87: push({Kind::kList, nullptr, pop(opcode - 0x84U)}); break;
      case 'a': addTo(Kind::kList, pop(1)); break;
      case 'e': addTo(Kind::kList, popToMark()); break;
      case 's': addTo(Kind::kDict, pop(2)); break;
      case 'u': addTo(Kind::kDict, popToMark()); break;
      default: return false;
    }
    return true;
  }

  bool keepBooks(uint8_t opcode) {
    switch (opcode) {
      case 0x80: take(1); break;  // The protocol.
      case 0x95: take(8); break;  // A frame's length.
      case '(':
        if (marks_.size() >= kMostPickleNodes) fail("holds too many values");
        marks_.push_back(stack_.size());
        break;
      case 'q': memo_.insert_or_assign(number(1), top()); break;
      case 'r': memo_.insert_or_assign(number(4), top()); break;
      case 0x94: memo_.insert_or_assign(memo_.size(), top()); break;
      case 'h': recall(number(1)); break;
      case 'j': recall(number(4)); break;
      default: return false;
    }
    return true;
  }
  // clang-format on

  // NOLINTNEXTLINE(misc-no-recursion): no deeper than kDeepestPickle, which also ends a value that holds itself
  Json expand(size_t index, size_t depth) {
    const PickleNode& node = nodes_[index];
    const size_t cost = sizeof(Json) + (node.scalar.is_string() ? node.scalar.get_string().size() : 0);
    if (depth > kDeepestPickle) fail("is nested too deeply");
    if (cost > budget_) fail("expands to too much data");
    if (!problem_.empty()) return nullptr;
    budget_ -= cost;
    if (node.kind == Kind::kScalar) return node.scalar;
    if (node.kind == Kind::kList) {
      JsonArray array;
      for (size_t item = 0; item < node.items.size() && problem_.empty(); ++item) {
        array.push_back(expand(node.items[item], depth + 1));
      }
      return array;
    }
    JsonObject object;
    for (size_t item = 0; item < node.items.size() && problem_.empty(); item += 2) {
      const Json key = expand(node.items[item], depth + 1);
      if (key.is_structured()) fail("has a key that is neither a string nor a number");
      const std::string name = key.is_string() ? std::string(key.get_string()) : boost::json::serialize(key);
      object.insert_or_assign(name, expand(node.items[item + 1], depth + 1));
    }
    return object;
  }

  std::string_view bytes_;
  size_t budget_;
  size_t at_ = 0;
  std::string problem_;
  std::vector<PickleNode> nodes_ = std::vector<PickleNode>(1);  ///< The first stands in after a failure.
  std::vector<size_t> stack_;
  std::vector<size_t> marks_;
  std::unordered_map<uint64_t, size_t> memo_;
};

}  // namespace

Result<Json> parsePickle(std::string_view bytes) { return Unpickler(bytes).parse(); }

}  // namespace inquest
