// Puts the bundled dashboard into the program.
#include "report/page.h"

asm(".pushsection .rodata\n"
    "inquestDashboardPage:\n"
    ".incbin \"" INQUEST_DASHBOARD_PAGE
    "\"\n"
    ".byte 0\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char inquestDashboardPage[];  // NOLINT(*-avoid-c-arrays)

std::string_view inquest::dashboardPage() { return static_cast<const char*>(inquestDashboardPage); }
