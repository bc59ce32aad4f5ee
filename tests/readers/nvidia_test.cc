#include <boost/json/parse.hpp>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/text.h"
#include "readers/nvidia/nvidia_readers.h"
#include "rules/builtin_rules.h"

namespace inquest::nvidia_test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// What the NVIDIA readers make of one text.
struct Reading {
  Log log;
  std::vector<Gap> gaps;

  explicit Reading(std::string_view text) {
    static const RuleSet rules(builtinRules());
    Notes notes(rules, log, gaps);
    if (readNvidiaSmiXml(text, notes)) return;
    boost::system::error_code error;
    const Json json = boost::json::parse(text, error);
    if (!error && readNvidiaJson({json, text}, notes)) return;
    std::vector<NumberedLine> lines;
    for (const std::string_view line : split(text, '\n')) lines.push_back({line, lines.size() + 1});
    const std::string lower = lowerCased(text);
    for (const TextReader& reader : nvidiaTextReaders()) {
      if (std::ranges::any_of(reader.signatures, [&](std::string_view one) { return contains(lower, one); }))
        reader.read(lines, notes);
    }
  }

  std::vector<std::string> rules() const {
    std::vector<std::string> ids;
    ids.reserve(log.ofNode.size());
    for (const Observation& seen : log.ofNode) ids.push_back(seen.rule->id);
    return ids;
  }
};

constexpr std::string_view kUuid = "GPU-11111111-2222-3333-4444-555555555555";

constexpr std::string_view kXml = R"(<?xml version="1.0" ?>
<nvidia_smi_log><driver_version>570.1</driver_version><attached_gpus>2</attached_gpus>
<gpu id="00000000:1A:00.0"><product_name>A100</product_name><uuid>GPU-11111111-2222-3333-4444-555555555555</uuid>
<ecc_errors><volatile><dram_uncorrectable>0</dram_uncorrectable></volatile>
<aggregate><dram_uncorrectable>9</dram_uncorrectable></aggregate></ecc_errors>
<supported_clocks>
<value>1 MHz</value>
</supported_clocks></gpu>
<gpu id="00000001:1A:00.0">
<remapped_rows><remapped_row_failure>Yes</remapped_row_failure></remapped_rows></gpu>
</nvidia_smi_log>
)";

constexpr std::string_view kQuery = R"(==============NVSMI LOG==============
Driver Version : 610.1 [Deprecated]
Attached GPUs : 2
GPU 00000000:1A:00.0
    Addressing Mode : Unknown Error
    ECC Mode
        Pending : Enabled
    ECC Errors
        Volatile
            DRAM Uncorrectable : 0
        Aggregate
            DRAM Uncorrectable : 3
GPU 00000000:1B:00.0
    Remapped Rows
        Pending : Yes
)";

constexpr std::string_view kTable = R"(| NVIDIA-SMI 550.1   Driver Version: 550.1   CUDA Version: 12.4 |
|   0  NVIDIA A40   On | 00000000:01:00.0 Off |        0 |
|ERR!  38C  P5  ERR! / 300W | 1MiB / 9MiB |  0%  Default |
|   1  NVIDIA A40   On | 00000000:02:00.0 Off |        2 |
| 30%  38C  P5  40W / 300W | 1MiB / 9MiB |  0%  Default |
|   2  ERR!         On | 00000000:03:00.0 Off |     ERR! |
|ERR!  ERR! ERR!  ERR! / ERR! | 1MiB / 9MiB | ERR! Default |
|   3  NVIDIA GeForce ...  Off | 00000000:04:00.0 Off |  N/A |
)";

constexpr std::string_view kCsv =
    R"(index, pci.bus_id, ecc.errors.uncorrected.volatile.total, clocks_event_reasons.active
0, 00000000:01:00.0, 0, 0x0000000000000004
1, 00000000:02:00.0, [N/A], 0x0000000000000001
2, 00000000:03:00.0, 0, 0x0000000000000048
2, 00000000:03:00.0, 0, 0x0000000000000048
step, 5, 6, 7
)";

constexpr std::string_view kDiagTable = R"(| Diagnostic                | Result           |
|-----  Deployment  --------+------------------|
| Persistence Mode          | Fail             |
| Page Retirement/Row Remap | Fail             |
| Error                     | GPU 3 had memor  |
|                           | y errors and ro  |
|                           | w remappings ar  |
|                           | e pending        |
| PCIe                      | Skip - All       |
| Warning                   | Not enough GPUs  |
| memory                    | Fail             |
|                           | GPU0: Pass       |
|                           | GPU1: Fail       |
)";

constexpr std::string_view kHealthTable = R"(| Health Monitor Report |
| Overall Health      | Failure |
| GPU                 |         |
| -> 0                | Warning |
|    -> Errors        |         |
|       -> Power system | Warning |
|                     | Detected clocks event due to power violation in GPU 0. |
| -> 5                | Failure |
|    -> Errors        |         |
|       -> Memory system | Failure |
|                     | Detected 2 volatile double-bit ECC |
|                     | error(s) in GPU 5. |
)";

constexpr std::string_view kScrape = R"(# TYPE DCGM_FI_DEV_XID_ERRORS gauge
DCGM_FI_DEV_XID_ERRORS{gpu="0",pci_bus_id="00000000:01:00.0",Hostname="n1",err_msg="a \"b\", c"} 79
DCGM_FI_DEV_XID_ERRORS{gpu="1",pci_bus_id="00000000:02:00.0",Hostname="dcgm-exporter-x7"} 0
DCGM_FI_DEV_ROW_REMAP_FAILURE{gpu="1",pci_bus_id="00000000:02:00.0",Hostname="dcgm-exporter-x7"} 0
DCGM_FI_DEV_ECC_DBE_VOL_TOTAL{gpu="2",pci_bus_id="00000000:03:00.0"} 9223372036854775794
)";

TEST(NvidiaSmi, XmlNamesEachGpuAndIgnoresLifetimeCounts) {
  const Reading read(kXml);
  ASSERT_THAT(read.rules(), ElementsAre("nvidia.remap_failed"));
  EXPECT_EQ(read.log.ofNode[0].line, 10U);
  EXPECT_EQ(read.log.ofNode[0].device.pci, "0001:1a:00.0");
  ASSERT_EQ(read.log.devices.size(), 2U);
  EXPECT_EQ(read.log.devices[0].device, (Device{std::string(kUuid), "0000:1a:00.0", 0, "A100", "570.1"}));
  EXPECT_TRUE(read.log.devices[0].healthy);
  EXPECT_FALSE(read.log.devices[1].healthy);
  EXPECT_THAT(read.gaps, IsEmpty());
}

TEST(NvidiaSmi, CutXmlKeepsItsFaultsAndShowsNoCutGpuHealthy) {
  const Reading late(kXml.substr(0, kXml.find("</remapped_rows>")));
  EXPECT_THAT(late.rules(), ElementsAre("nvidia.remap_failed"));
  EXPECT_EQ(late.gaps.size(), 1U);
  EXPECT_FALSE(Reading(kXml.substr(0, kXml.find("<aggregate>"))).log.devices.at(0).healthy);
}

TEST(NvidiaSmi, AMisconfiguredFabricIsNotHardware) {
  const auto withSetup = [](std::string_view setup) {
    return Reading(fmt::format("<nvidia_smi_log><gpu><fabric><health><summary>Unhealthy</summary>"
                               "<incorrect_configuration>{}</incorrect_configuration>",
                               setup))
        .rules();
  };
  EXPECT_THAT(withSetup("None"), ElementsAre("nvidia.fabric_unhealthy"));
  EXPECT_THAT(withSetup("No Partition"), ElementsAre("nvidia.fabric_not_ready"));
}

TEST(NvidiaSmi, QueryTellsNamesApartByTheirSections) {
  const Reading read(kQuery);
  ASSERT_THAT(read.rules(), ElementsAre("nvidia.remap_pending"));
  EXPECT_EQ(read.log.ofNode[0].text, "GPU 1: Remapped Rows, Pending: Yes");
  EXPECT_TRUE(read.log.devices.at(0).healthy);
  EXPECT_EQ(read.log.devices.at(0).device.driverVersion, "610.1");
}

TEST(NvidiaSmi, AFragmentsCountIsVolatileOnlyUnderThatHeading) {
  EXPECT_THAT(Reading("Volatile\nDRAM Uncorrectable : 2").rules(), ElementsAre("nvidia.uncorrectable_ecc"));
  EXPECT_THAT(Reading("DRAM Uncorrectable : 2").rules(), IsEmpty());
  EXPECT_THAT(Reading("Volatile\nDRAM Uncorrectable : 0\nDRAM Uncorrectable : 2").rules(), IsEmpty());
  EXPECT_THAT(Reading("Volatile\nDRAM Uncorrectable : N/A").log.devices, IsEmpty());
  EXPECT_THAT(
      Reading("Volatile\nDRAM Uncorrectable : N/A\nRemapped Rows\nPending : No\nRemapping Failure Occurred : No")
          .log.devices,
      IsEmpty());
}

TEST(NvidiaSmi, InterleavedNodesKeepTheirOwnGpus) {
  const Reading read("n1: GPU 00000000:01:00.0\nn2: GPU 00000000:02:00.0\nn1:   Remapping Failure Occurred : Yes");
  EXPECT_EQ(read.log.ofNode.at(0).who.node, "n1");
  EXPECT_EQ(read.log.ofNode.at(0).device.pci, "0000:01:00.0");
}

TEST(NvidiaSmi, TableIgnoresAFailedFanOrPowerReading) {
  const Reading read(kTable);
  EXPECT_THAT(read.rules(), ElementsAre("nvidia.uncorrectable_ecc", "nvidia.unresponsive"));
  ASSERT_EQ(read.log.devices.size(), 4U);
  EXPECT_EQ(read.log.devices[0].device, (Device{"", "0000:01:00.0", 0, "NVIDIA A40", "550.1"}));
  EXPECT_TRUE(read.log.devices[0].healthy);
  EXPECT_FALSE(read.log.devices[3].healthy);
}

TEST(NvidiaSmi, ListGivesMigInstancesTheirParent) {
  const Reading read(fmt::format("GPU 2: H200 (UUID: {})\n  MIG 1g.18gb Device 0: (UUID: MIG-abc)", kUuid));
  ASSERT_EQ(read.log.devices.size(), 2U);
  EXPECT_EQ(read.log.devices[1].device.parentUuid, kUuid);
  EXPECT_FALSE(read.log.devices[0].healthy);
}

TEST(NvidiaSmi, CsvJudgesEachGpuOnce) {
  const Reading read(kCsv);
  EXPECT_THAT(read.rules(), ElementsAre("nvidia.thermal_slowdown"));
  ASSERT_EQ(read.log.devices.size(), 3U);
  EXPECT_TRUE(read.log.devices[0].healthy);
  EXPECT_FALSE(read.log.devices[1].healthy);
  EXPECT_THAT(Reading("$ nvidia-smi --query-gpu=index,remapped_rows.failure --format=csv,noheader\n0, Yes").rules(),
              ElementsAre("nvidia.remap_failed"));
}

TEST(NvidiaSmi, InactiveLinksAreJudgedAgainstPeers) {
  const auto links = [](std::string_view model, std::string_view first) {
    return Reading(fmt::format("GPU 0: {0} (UUID: GPU-a)\n Link 0: {1}\nGPU 1: {0} (UUID: GPU-b)\n Link 0: <inactive>",
                               model, first))
        .rules();
  };
  EXPECT_THAT(links("A100-SXM4-80GB", "25 GB/s"), ElementsAre("nvidia.nvlink_down"));
  EXPECT_THAT(links("A100-SXM4-80GB", "<inactive>"), testing::Each("nvidia.nvlink_inactive"));
  EXPECT_THAT(links("A100 80GB PCIe", "25 GB/s"), IsEmpty());
}

TEST(Dcgm, DiagTableJoinsWrappedMessagesAndIgnoresSkips) {
  const Reading read(kDiagTable);
  ASSERT_THAT(read.rules(), ElementsAre("dcgm.configuration", "nvidia.remap_pending", "dcgm.memory_test"));
  EXPECT_THAT(read.log.ofNode[1].text, testing::EndsWith("GPU 3 had memory errors and row remappings are pending"));
  EXPECT_EQ(read.log.ofNode[1].device.index, 3);
  EXPECT_EQ(read.log.ofNode[2].device.index, 1);
}

TEST(Dcgm, DiagJsonIsJudgedByMessageAndSeverity) {
  const auto failing = [](std::string_view message, int severity) {
    return Reading(fmt::format(R"({{"DCGM Diagnostic": {{"test_categories": [{{"tests": [{{"name": "software",
        "results": [{{"status": "Fail", "warnings": [{{"warning": "{}", "error_severity": {}}}]}}]}}]}}]}}}})",
                               message, severity))
        .rules();
  };
  EXPECT_THAT(failing("Something new", 5), ElementsAre("dcgm.configuration"));
  EXPECT_THAT(failing("Something new", 2), ElementsAre("dcgm.failed"));
  EXPECT_THAT(failing("Detected XID 79 for GPU 1", 2), ElementsAre("xid.79"));
  EXPECT_EQ(Reading(R"({"DCGM Diagnostic": {"runtime_error": "no GPUs"}})").gaps.size(), 1U);
}

TEST(Dcgm, HealthIsReadFromTableJsonAndLog) {
  const Reading table(kHealthTable);
  ASSERT_THAT(table.rules(), ElementsAre("nvidia.clocks_lowered", "nvidia.uncorrectable_ecc"));
  EXPECT_EQ(table.log.ofNode[1].device.index, 5);
  const auto withLinks = [](std::string_view message) {
    return Reading(R"({"body": {"Overall Health": {"value": "Failure"}, "GPU": {"children": {"1": {"children":
        {"Errors": {"children": {"NVLINK system": {"value": "Failure", "overflow": [")" +
                   std::string(message) + R"("]}}}}}}}}})")
        .rules();
  };
  EXPECT_THAT(withLinks("link 7 is currently down"), ElementsAre("nvidia.nvlink_down"));
  EXPECT_THAT(withLinks("link 0 is currently down, link 1 is currently down"), ElementsAre("nvidia.nvlink_inactive"));
  EXPECT_THAT(Reading("Detected a WARNING in health system Thermal: 'thermal violation in GPU 2.'").rules(),
              ElementsAre("dcgm.thermal"));
}

std::vector<std::string> rulesOfHealthFailure(std::string_view message) {
  return Reading(fmt::format("| Overall Health | Failure |\n| GPU | |\n| -> 0 | Failure |\n"
                             "|    -> Memory system | Failure |\n| | {} |\n",
                             message))
      .rules();
}

TEST(Dcgm, AMildHealthMessageHidesNoGraveOneThatIsJoinedToIt) {
  const std::string ecc = "Detected 2 volatile double-bit ECC error(s) in GPU 0., ";
  EXPECT_THAT(rulesOfHealthFailure(ecc + "63 or more retired pages have been detected in GPU 0."),
              ElementsAre("nvidia.uncorrectable_ecc"));
  EXPECT_THAT(rulesOfHealthFailure(ecc + "Detected XID 31 for GPU 0 (triggered by XID 31: MMU Error)"),
              ElementsAre("nvidia.uncorrectable_ecc", "xid.31"));
  EXPECT_THAT(rulesOfHealthFailure("GPU had a contained error. (triggered by XID 94: x), Detected XID 119 for GPU 0"),
              ElementsAre("xid.94", "xid.119"));
}

TEST(Dcgm, TheMessagesOfVersion4KeepTheirRemedies) {
  const std::vector<std::pair<std::string, std::string>> messages = {
      {"Recovery action: 2 (NODE_REBOOT).", "nvidia.needs_reboot"},
      {"GPU 0 requires a reset to recover from a fault.", "nvidia.needs_reset"},
      {"Recovery action: 3 (DRAIN_P2P). Disable UVM persistence mode.", "nvidia.fabric_degraded"},
      {"SRAM Threshold Count exceeded on GPU 0: 1", "nvidia.sram_threshold"},
      {"Detected effective BER 1.00e-05 exceeds minimum threshold", "dcgm.link"}};
  for (const auto& [message, rule] : messages) EXPECT_THAT(rulesOfHealthFailure(message), ElementsAre(rule));
}

TEST(Dcgm, TheExportersNewNamesAndLabelsAreRead) {
  const Reading scrape(
      "DCGM_FI_DEV_PAGE_RETIRED_PENDING{gpu=\"0\",UUID=\"GPU-a\",pci_bus_id=\"00000000:1A:00.0\"} 1\n"
      "DCGM_FI_DEV_NVLINK_BANDWIDTH_L0{nvlink=\"0\",gpu=\"0\",gpu_uuid=\"GPU-a\"} 5\n");
  EXPECT_THAT(scrape.rules(), ElementsAre("nvidia.retirement_pending"));
  EXPECT_EQ(scrape.log.devices.size(), 1U);
  const Reading series(R"({"data": {"result": [{"values": [[1773457324, "0"]],
      "metric": {"__name__": "DCGM_FI_DEV_XID_ERROR", "UUID": "GPU-a", "hostname": "n1"}}]}})");
  EXPECT_EQ(series.log.devices.at(0).node, "n1");
}

TEST(Dcgm, ExporterGivesXidsAndSkipsPlaceholders) {
  const Reading read(kScrape);
  ASSERT_THAT(read.rules(), ElementsAre("xid.79"));
  EXPECT_EQ(read.log.ofNode[0].who.node, "n1");
  ASSERT_EQ(read.log.devices.size(), 3U);
  EXPECT_TRUE(read.log.devices[1].healthy);
  EXPECT_EQ(read.log.devices[1].node, "");
  EXPECT_FALSE(read.log.devices[2].healthy);
}

TEST(NvidiaReaders, SignaturesAreLongAndInLowerCase) {
  for (const TextReader& reader : nvidiaTextReaders()) {
    for (const std::string_view signature : reader.signatures) {
      EXPECT_GE(signature.size(), 8U);
      EXPECT_EQ(signature, lowerCased(signature));
    }
  }
}

TEST(NvidiaReaders, ACutAtEitherEndNeverThrows) {
  for (const std::string_view text : {kXml, kQuery, kTable, kCsv, kDiagTable, kHealthTable, kScrape}) {
    for (size_t at = 0; at < text.size(); ++at) {
      EXPECT_NO_THROW(Reading(text.substr(0, at)).rules());
      EXPECT_NO_THROW(Reading(text.substr(at)).rules());
    }
  }
}

}  // namespace
}  // namespace inquest::nvidia_test
