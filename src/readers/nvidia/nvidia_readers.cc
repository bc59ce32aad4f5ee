#include "readers/nvidia/nvidia_readers.h"

#include "readers/nvidia/formats.h"

namespace inquest {

std::vector<TextReader> nvidiaTextReaders() {
  return {
      {{"==nvsmi log==", "remapping failure occurred", "bank remap availability", "pending page blacklist",
        "dram uncorrectable", "sram uncorrectable", "uncorrectable error   ", "hw thermal slowdown",
        "hw power brake slowdown", "gpu recovery action  ", "drain and reset recommended", "sram threshold exceeded",
        "double bit ecc  ", "gpu uuid    ", "clusteruuid  "},
       nvidia::readSmiQuery},
      {{"| nvidia-smi ", "volatile uncorr. ecc", "err!  err!", "err! err!"}, nvidia::readSmiTable},
      {{"(uuid: gpu-"}, nvidia::readSmiList},
      {{"links are inactive", ": <inactive>"}, nvidia::readSmiNvlink},
      {{"--query-gpu", "pci.bus_id", "gpu_bus_id", "gpu_uuid, ", "index, uuid", "name, uuid", "ecc.errors.uncorrected",
        "remapped_rows.", "retired_pages.", "clocks_event_reasons.", "clocks_throttle_reasons.", "gpu_recovery_action",
        "temperature.gpu", "fabric.state"},
       nvidia::readSmiCsv},
      {{"health monitor report", "| overall health", "-> errors  ", " in health system "}, nvidia::readDcgmHealthText},
      {{"| diagnostic  ", "| fail - gpu", "| fail - all", "| warning: gpu", "page retirement/row remap"},
       nvidia::readDcgmDiagTable},
      {{"dcgm_fi_dev_", "dcgm_exp_xid_errors"}, nvidia::readDcgmExporter},
  };
}

bool readNvidiaJson(const JsonDocument& document, Notes& notes) {
  return nvidia::readDcgmDiagJson(document, notes) || nvidia::readDcgmHealthJson(document, notes) ||
         nvidia::readDcgmSeries(document, notes);
}

}  // namespace inquest
