#include <cmath>

#include "base/quantity.h"
#include "readers/document.h"
#include "report/comparison.h"

namespace inquest {
namespace {

std::optional<double> figureAt(const Json& measure, std::string_view path) {
  const Json& value = valueAt(measure, path);
  return value.is_number() ? std::optional(value.to_number<double>()) : std::nullopt;
}

void writeComparedAspects(TextPage& page, std::span<const Json> aspects) {
  constexpr size_t kOutcomeColumn = 14;
  constexpr size_t kValueColumn = 23;
  for (const Json& aspect : aspects) {
    const std::string outcome = textAt(aspect, "outcome");
    const std::string a = textAt(aspect, "a");
    const std::string b = textAt(aspect, "b");
    page.tab(2).write(textAt(aspect, "title")).tab(kOutcomeColumn);
    page.write(outcome, outcome == "differs" ? Ink::kYellow : Ink::kDim).tab(kValueColumn);
    if (a == b) {
      page.wrap(a).endLine();
      continue;
    }
    page.write("A  ", Ink::kDim).wrap(a.empty() ? "not recorded" : a).endLine();
    page.tab(kValueColumn).write("B  ", Ink::kDim).wrap(b.empty() ? "not recorded" : b).endLine();
  }
}

void writeComparedMeasures(TextPage& page, std::string_view heading, std::span<const Json> measures) {
  constexpr size_t kFirstColumn = 28;
  constexpr size_t kColumnWidth = 14;
  const auto writeRow = [&](const std::array<std::string, 4>& row, Ink ink) {
    page.tab(2).write(row.front(), ink);
    for (size_t column = 1; column < row.size(); ++column)
      page.tab(kFirstColumn + (column - 1) * kColumnWidth).write(row.at(column), ink);
    page.endLine();
  };
  if (measures.empty()) return;
  page.paragraph();
  writeRow({std::string(heading), "A", "B", "Change"}, Ink::kBold);
  for (const Json& measure : measures) {
    const auto side = [&](std::string_view path) {
      const auto value = figureAt(measure, path);
      return value ? formatQuantity(*value, textAt(measure, "unit")) : "not measured";
    };
    const auto change = figureAt(measure, "change");
    writeRow({textAt(measure, "title"), side("a"), side("b"),
              change ? (*change >= 0.0005 ? "+" : "") + formatQuantity(*change, "share") : ""},
             Ink::kPlain);
  }
}

}  // namespace

std::string comparisonAsText(const Json& comparison, TextStyle style) {
  TextPage page(style);
  page.write("A  ", Ink::kBold)
      .write(textAt(comparison, "a.label"))
      .write("  " + textAt(comparison, "a.id"), Ink::kDim);
  page.endLine();
  page.write("B  ", Ink::kBold)
      .write(textAt(comparison, "b.label"))
      .write("  " + textAt(comparison, "b.id"), Ink::kDim);
  page.endLine().paragraph();
  const std::string comparable = textAt(comparison, "comparable");
  if (comparable == "yes") {
    page.write("COMPARABLE", Ink::kGreen);
  } else {
    page.write(comparable == "no" ? "NOT COMPARABLE" : "PERHAPS COMPARABLE", Ink::kYellow);
  }
  page.write("  ").wrap(textAt(comparison, "comparability")).endLine().paragraph();
  writeComparedAspects(page, itemsAt(comparison, "differences"));
  page.paragraph().wrap(textAt(comparison, "conclusion"), Ink::kBold).endLine();
  writeComparedMeasures(page, "Throughput", itemsAt(comparison, "throughput"));
  writeComparedMeasures(page, "Usage", itemsAt(comparison, "usage"));
  return page.finish();
}

}  // namespace inquest
