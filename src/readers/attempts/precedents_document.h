#pragma once

#include "model/fleet.h"
#include "readers/document.h"

namespace inquest {

constexpr std::string_view kPrecedentsFile = "precedents.json";

std::string precedentsAsDocument(const Precedents& precedents);
/// As advisories. None if the past says nothing.
std::vector<Note> notesOnPrecedents(const Precedents& precedents, const std::string& source);
bool readPrecedents(const JsonDocument& document, Notes& notes);

}  // namespace inquest
