#include "report/page.h"

namespace inquest {

std::string_view dashboardScript() {
  constexpr std::string_view kOpening = "<script>";
  const std::string_view page = dashboardPage();
  const size_t start = page.find(kOpening);
  if (start == std::string_view::npos) return {};
  return page.substr(start + kOpening.size(), page.rfind("</script>") - start - kOpening.size());
}

std::string pageWithData(const Json& data) {
  constexpr std::string_view kMarker = "<!--inquest-data-->";
  std::string block = R"(<script id="inquest-data" type="application/json">)";
  // No text in it can end the element.
  for (const char c : formatJsonLine(data))
    block.append(c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1));
  std::string page(dashboardPage());
  return page.replace(page.find(kMarker), kMarker.size(), block + "</script>");
}

}  // namespace inquest
