#include "server/dashboard/site_links.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/url.h"
#include "os/machine.h"
#include "readers/document.h"

namespace inquest {
namespace {

/// A parameter with {node} is repeated for each, as Grafana takes a variable of several values.
std::string withEachNode(std::string url, const std::vector<std::string>& nodes) {
  constexpr std::string_view kMark = "{node}";
  for (size_t mark = url.find(kMark); mark != std::string::npos; mark = url.find(kMark)) {
    const size_t start = url.find('?') < mark ? url.find_last_of("?&", mark) + 1 : mark;
    const size_t end = start == mark ? mark + kMark.size() : std::min(url.find_first_of("&#", mark), url.size());
    std::vector<std::string> copies;
    for (const std::string& node :
         std::span(nodes).first(start == mark ? std::min<size_t>(nodes.size(), 1) : nodes.size()))
      copies.push_back(boost::replace_all_copy(url.substr(start, end - start), kMark, urlEncoded(node)));
    url.replace(start, end - start, fmt::to_string(fmt::join(copies, "&")));
  }
  return url;
}

}  // namespace

JsonArray linksOfRun(std::span<const SiteLink> links, const RunRecord& run, const Report& place,
                     const Recording& recording) {
  // More would make the address too long for most proxies.
  constexpr size_t kMostNodes = 128;
  constexpr std::chrono::minutes kMargin(5);
  const auto start = recording.parts.empty() ? place.run.start : recording.start();
  if (!start) return {};
  std::set<std::string> all;
  for (const Allocation& held : place.allocation) all.insert(held.node);
  for (const Part& part : recording.parts) all.insert(part.node);
  all.erase("");
  std::vector<std::string> nodes(all.begin(), all.end());
  std::ranges::stable_partition(nodes,
                                [&](const std::string& node) { return node == textAt(run.summary, "verdict.node"); });
  nodes.resize(std::min(nodes.size(), kMostNodes));
  const auto milliseconds = [](Instant time) {
    return std::to_string(time.time_since_epoch() / std::chrono::milliseconds(1));
  };
  const Instant end = run.ended ? place.run.end.value_or(*run.ended) : currentTime();
  const std::map<std::string, std::string> values = {{"{from}", milliseconds(*start - kMargin)},
                                                     {"{to}", milliseconds(end + kMargin)},
                                                     {"{nodes}", fmt::to_string(fmt::join(nodes, "|"))},
                                                     {"{run}", run.id},
                                                     {"{job}", run.name},
                                                     {"{namespace}", run.space}};
  return jsonArray(links, [&](const SiteLink& link) {
    std::string url = withEachNode(link.url, nodes);
    for (const auto& [mark, value] : values) boost::replace_all(url, mark, urlEncoded(value));
    return JsonObject{{"name", link.name}, {"url", url}};
  });
}

}  // namespace inquest
