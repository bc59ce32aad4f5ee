#include "report/comparability.h"

#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "readers/document.h"

namespace inquest {
namespace {

using Knobs = std::map<std::string, std::string>;

struct RunKnobs {
  Knobs batch;
  Knobs data;
  Knobs settings;
};

/// "--Batch-Size" and "+batch.size" as "batch_size".
std::string knobName(std::string_view word) {
  std::string name = lowerCased(word.substr(std::min(word.find_first_not_of("-+"), word.size())));
  std::ranges::replace_if(name, [](char c) { return !isAlnum(c); }, '_');
  return name;
}

/// `words` are whole words of the name, with the underscores around them.
bool namesAny(const std::string& name, std::initializer_list<std::string_view> words) {
  return containsAny("_" + name + "_", words);
}

/// It tells one launch from another, and leaves the work as it is.
bool isIncidentalKnob(const std::string& name) {
  return isOneOf(name, {"name", "project", "rank", "out", "output", "o", "save", "tags"}) ||
         namesAny(name, {"_run_name_",    "_run_id_",     "_exp_name_",     "_experiment_name_", "_job_name_",
                         "_job_id_",      "_output_dir_", "_output_path_",  "_out_dir_",         "_outdir_",
                         "_log_dir_",     "_logdir_",     "_logging_dir_",  "_log_file_",        "_debug_file_",
                         "_save_dir_",    "_save_path_",  "_run_dir_",      "_work_dir_",        "_checkpoint_dir_",
                         "_ckpt_dir_",    "_root_dir_",   "_tensorboard_",  "_wandb_",           "_port_",
                         "_master_addr_", "_rdzv_",       "_process_ip_",   "_node_rank_",       "_local_rank_",
                         "_group_rank_",  "_role_rank_",  "_machine_rank_", "_visible_devices_", "_comm_id_",
                         "_temp_file_"});
}

bool isBatchKnob(const std::string& name) {
  return !namesAny(name, {"_eval_", "_val_", "_test_"}) &&
         (isOneOf(name, {"b", "batch"}) ||
          namesAny(name, {"_batch_size", "batchsize_", "_micro_batch", "_microbatch", "_global_batch", "_bs_", "_mbs_",
                          "_gbs_", "_accum", "_grad_acc_", "_seq_len", "_seqlen_", "_sequence_len", "_max_length_",
                          "_block_size_", "_context_len"}));
}

bool isDataKnob(const std::string& name) {
  return namesAny(name, {"_data_", "_dataset", "_datadir_", "_train_file"}) &&
         !namesAny(name, {"_parallel", "workers_", "loader_", "_type_", "_prefetch", "_pin_"});
}

bool isFlagWord(std::string_view word) {
  return word.size() > 1 && word.front() == '-' && !isDigit(word[1]) && word[1] != '.';
}

/// Flags, `key=value` words, and the rest under "command". The script of `sh -c` is read as words too.
Knobs knobsOfCommand(const std::vector<std::string>& command) {
  Knobs knobs;
  std::string flag;
  const auto append = [&](const std::string& name, std::string_view value) {
    std::string& text = knobs[name];
    text.append(text.empty() ? "" : " ").append(value);
  };
  for (const std::string& argument : command) {
    const bool isScript = flag == "c";
    for (const std::string_view word : isScript ? split(argument, ' ') : std::vector<std::string_view>{argument}) {
      const size_t equals = word.find('=');
      if (equals != std::string_view::npos && (isFlagWord(word) || flag.empty())) {
        append(knobName(word.substr(0, equals)), word.substr(equals + 1));
        flag.clear();
      } else if (isFlagWord(word)) {
        flag = knobName(word);
        knobs.try_emplace(flag);
      } else {
        append(flag.empty() || word.ends_with(".py") ? "command" : flag, word);
        flag.clear();
      }
    }
  }
  return knobs;
}

Knobs textsByName(const Json& facts, std::string_view path) {
  Knobs knobs;
  if (const JsonObject* object = valueAt(facts, path).if_object()) {
    for (const auto& [name, value] : *object)
      knobs[name] = value.is_string() ? value.get_string().c_str() : packJson(value);
  }
  return knobs;
}

RunKnobs knobsOf(const Json& facts) {
  Knobs all = knobsOfCommand(textsAt(facts, "command"));
  for (const auto& [name, value] : textsByName(facts, "params")) all[knobName(name)] = value;
  RunKnobs knobs;
  for (const auto& [name, value] : all) {
    if (isIncidentalKnob(name)) continue;
    Knobs& other = isDataKnob(name) ? knobs.data : knobs.settings;
    (isBatchKnob(name) ? knobs.batch : other)[name] = value;
  }
  for (const auto& [name, value] : textsByName(facts, "environment")) {
    if (!isIncidentalKnob(knobName(name)) && !startsWithAny(name, {"SLURM_", "INQUEST_"})) knobs.settings[name] = value;
  }
  return knobs;
}

std::string describeKnobs(const Knobs& knobs, const std::set<std::string>& names) {
  constexpr size_t kMostShown = 6;
  constexpr size_t kLongestValue = 80;
  std::vector<std::string> shown;
  for (const std::string& name : names) {
    if (shown.size() == kMostShown)
      return fmt::format("{} and {} more", fmt::join(shown, ", "), names.size() - kMostShown);
    const auto knob = knobs.find(name);
    if (knob == knobs.end()) {
      shown.push_back(name + " unset");
    } else {
      shown.push_back(knob->second.empty() ? name : name + "=" + shortened(knob->second, kLongestValue));
    }
  }
  return fmt::format("{}", fmt::join(shown, ", "));
}

RunAspect compareKnobs(std::string_view name, std::string_view title, const Knobs& a, const Knobs& b) {
  std::set<std::string> all;
  std::set<std::string> different;
  for (const Knobs* knobs : {&a, &b}) {
    for (const auto& [key, value] : *knobs) {
      all.insert(key);
      if (!a.contains(key) || !b.contains(key) || a.at(key) != b.at(key)) different.insert(key);
    }
  }
  const std::set<std::string>& shown = different.empty() ? all : different;
  RunAspect aspect{name, title, Likeness::kUnknown, a.empty() ? "" : describeKnobs(a, shown),
                   b.empty() ? "" : describeKnobs(b, shown)};
  if (!a.empty() && !b.empty()) aspect.likeness = different.empty() ? Likeness::kSame : Likeness::kDiffers;
  return aspect;
}

Likeness likenessOf(const std::string& a, const std::string& b) {
  if (a.empty() || b.empty()) return Likeness::kUnknown;
  return a == b ? Likeness::kSame : Likeness::kDiffers;
}

RunAspect compareCode(const Json& a, const Json& b) {
  const std::string revision = textAt(a, "revision");
  Likeness likeness = likenessOf(revision, textAt(b, "revision"));
  // Two sets of uncommitted changes need not be the same ones.
  if (likeness == Likeness::kSame && (revision.ends_with("-dirty") || textAt(a, "image") != textAt(b, "image")))
    likeness = Likeness::kUnknown;
  if (likenessOf(textAt(a, "image"), textAt(b, "image")) == Likeness::kDiffers) likeness = Likeness::kDiffers;
  const auto describe = [](const Json& facts) {
    const std::string code = textAt(facts, "revision");
    const std::string image = textAt(facts, "image");
    return code.empty() || image.empty() ? code + image : code + " in " + image;
  };
  return {"revision", "Revision", likeness, describe(a), describe(b)};
}

struct RunHardware {
  /// Empty if it is not known.
  std::string count;
  std::string text;
  std::string driver;
  bool hasEveryModel = true;
};

RunHardware hardwareOf(const ComparedRun& run) {
  RunHardware hardware{.driver = textAt(run.facts, "driver_version")};
  std::map<std::string, size_t> models;
  std::set<std::string> nodes;
  size_t count = 0;
  for (const UsedDevice& used : run.usage.devices) {
    if (!used.isHeld) continue;
    ++count;
    ++models[used.device.model.empty() ? "unknown model" : used.device.model];
    hardware.hasEveryModel &= !used.device.model.empty();
    nodes.insert(used.node);
    if (hardware.driver.empty()) hardware.driver = used.device.driverVersion;
  }
  if (count == 0) return hardware;
  hardware.count = std::to_string(count);
  for (const auto& [model, number] : models)
    hardware.text += fmt::format("{}{} × {}", hardware.text.empty() ? "" : ", ", number, model);
  hardware.text += " on " + counted(nodes.size(), "node");
  return hardware;
}

std::string rankCountOf(const Usage& usage) {
  int highest = -1;
  for (const Series& series : usage.series) highest = std::max(highest, series.key.rank);
  return highest < 0 ? "" : counted(static_cast<size_t>(highest) + 1, "rank");
}

}  // namespace

Comparability comparabilityOf(const ComparedRun& a, const ComparedRun& b) {
  const RunKnobs knobsA = knobsOf(a.facts);
  const RunKnobs knobsB = knobsOf(b.facts);
  const RunHardware hardwareA = hardwareOf(a);
  const RunHardware hardwareB = hardwareOf(b);
  RunAspect devices{"devices", "Devices", likenessOf(hardwareA.text, hardwareB.text), hardwareA.text, hardwareB.text};
  Likeness count = likenessOf(hardwareA.count, hardwareB.count);
  if (count == Likeness::kSame && (!hardwareA.hasEveryModel || !hardwareB.hasEveryModel))
    devices.likeness = Likeness::kUnknown;
  if (count == Likeness::kUnknown && likenessOf(rankCountOf(a.usage), rankCountOf(b.usage)) == Likeness::kDiffers) {
    count = Likeness::kDiffers;
    devices = {devices.name, devices.title, count, rankCountOf(a.usage), rankCountOf(b.usage)};
  }
  const RunAspect batch = compareKnobs("batch_size", "Batch size", knobsA.batch, knobsB.batch);
  return {{batch,
           compareKnobs("data", "Data", knobsA.data, knobsB.data),
           compareCode(a.facts, b.facts),
           compareKnobs("settings", "Settings", knobsA.settings, knobsB.settings),
           devices,
           {"driver", "Driver", likenessOf(hardwareA.driver, hardwareB.driver), hardwareA.driver, hardwareB.driver}},
          batch.likeness,
          count};
}

}  // namespace inquest
