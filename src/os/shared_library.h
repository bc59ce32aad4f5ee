#pragma once

#include <dlfcn.h>

#include <initializer_list>

namespace inquest {

/// A library that is loaded on first use and never unloaded, so that commands which need no network start without it.
class SharedLibrary {
 public:
  /// The first of the names that loads.
  explicit SharedLibrary(std::initializer_list<const char*> names) {
    for (const char* name : names) {
      if (handle_ == nullptr) handle_ = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    }
    isWhole_ = handle_ != nullptr;
  }

  template <typename Function>
  Function* find(const char* name) {
    void* address = handle_ == nullptr ? nullptr : dlsym(handle_, name);
    isWhole_ = isWhole_ && address != nullptr;
    return reinterpret_cast<Function*>(address);  // NOLINT(cppcoreguidelines-pro-type-reinterpret-cast)
  }
  /// It loaded, and had every function that was asked for.
  bool isWhole() const { return isWhole_; }

 private:
  void* handle_ = nullptr;
  bool isWhole_ = false;
};

}  // namespace inquest

/// A member with the name and type of a function of the `library` member.
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define INQUEST_IMPORT(name) decltype(&::name) name = library.find<decltype(::name)>(#name)
