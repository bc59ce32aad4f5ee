#include "investigate/rendering.h"

#include "report/json_report.h"
#include "report/text_report.h"

namespace inquest {

Report soleReportOf(const Investigation& found) {
  Report report = found.reports.front();
  report.gaps.insert(report.gaps.begin(), found.gaps.begin(), found.gaps.end());
  return report;
}

Json investigationAsJson(const Investigation& found) {
  return found.reports.size() > 1 ? reportsAsJson(found.reports, found.gaps) : reportAsJson(soleReportOf(found));
}

Bundle& completeBundle(Investigation& found) {
  constexpr TextStyle kWhole{.verbose = true};
  Bundle& bundle = found.bundle.value();
  bundle.programVersion = INQUEST_VERSION;
  bundle.runs = jsonArray(found.reports, runSummaryAsJson);
  bundle.reportJson = formatJson(investigationAsJson(found));
  bundle.reportText = found.reports.size() > 1 ? reportsAsText(found.reports, found.gaps, kWhole)
                                               : reportAsText(soleReportOf(found), kWhole);
  return bundle;
}

}  // namespace inquest
