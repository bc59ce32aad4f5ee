#pragma once

#include <string>
#include <vector>

#include <yaml-cpp/yaml.h>

namespace inquest {

/// As YAML::LoadAll, which at a stray ',' makes empty documents until memory runs out, and lets aliases repeat without
/// end. This throws YAML::Exception.
std::vector<YAML::Node> loadYamlDocuments(const std::string& yaml);

}  // namespace inquest
