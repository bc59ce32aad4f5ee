set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE AND INQUEST_SANITIZE)
  set(CMAKE_BUILD_TYPE Debug CACHE STRING "" FORCE)
elseif(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_DEBUG "-O0 -g1")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -g1 -ftree-vectorize")

# The linter cannot read g++'s precompiled headers, so the build that it uses has ccache instead.
if(INQUEST_SANITIZE OR INQUEST_PORTABLE)
  set(precompiles_headers ON)
else()
  find_program(CCACHE ccache)
  if(CCACHE)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
  endif()
endif()

# Aggregates here leave trailing members to their defaults on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # Another compiler's new warning must not stop a user's build.
  if(CMAKE_CXX_COMPILER_VERSION MATCHES "^12[.]" AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    add_compile_options(-Werror)
  endif()
  # g++ 12 sees overlaps in std::string's own code (GCC bug 105329), and reads of an empty std::optional (80635).
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
else()
  add_compile_options(-Wno-sign-conversion -Wno-deprecated-declarations)
endif()
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # The same evidence must give the same report on every architecture.
  add_compile_options(-fsigned-char -ffp-contract=off -Wno-psabi)
endif()

if(INQUEST_SANITIZE STREQUAL address)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1 -fsanitize=fuzzer-no-link")
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  # NVML is called with the project's own types for its C interface, which the check of function types would refuse.
  add_compile_options(-fsanitize=address,undefined -fno-sanitize=function -fno-sanitize-recover=all
                      -fsanitize-coverage=inline-8bit-counters,pc-table)
  add_link_options(-fsanitize=address,undefined)
elseif(INQUEST_SANITIZE STREQUAL thread)
  add_compile_options(-fsanitize=thread)
  add_link_options(-fsanitize=thread)
elseif(INQUEST_SANITIZE)
  message(FATAL_ERROR "INQUEST_SANITIZE is address or thread, not ${INQUEST_SANITIZE}")
endif()
