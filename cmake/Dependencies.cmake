# scripts/install-packages names the Debian package of each.
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS json)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
set(format_library fmt::fmt)
find_package(Threads REQUIRED)
find_package(tl-expected REQUIRED)
# Only their headers: protozero has no more, and libcurl, OpenSSL and libpq are loaded on first use.
foreach(header curl/curl.h libpq-fe.h openssl/ssl.h protozero/pbf_reader.hpp)
  string(MAKE_C_IDENTIFIER ${header} name)
  find_path(${name}_FOLDER ${header} PATH_SUFFIXES postgresql NO_CMAKE_PATH REQUIRED)
  include_directories(SYSTEM ${${name}_FOLDER})
endforeach()

# Loading these as shared libraries, with all that they need, takes 4 ms of every start, and so of every prolog.
function(add_libraries target)
  add_library(${target} INTERFACE)
  foreach(name IN LISTS ARGN)
    if(INQUEST_STATIC)
      find_library(${name}_LIBRARY NAMES lib${name}.a ${name} REQUIRED)
    else()
      find_library(${name}_LIBRARY NAMES ${name} REQUIRED)
    endif()
    target_link_libraries(${target} INTERFACE ${${name}_LIBRARY})
  endforeach()
endfunction()

add_libraries(time_libraries absl_time absl_time_zone absl_civil_time absl_strings absl_strings_internal absl_int128
              absl_base absl_spinlock_wait absl_throw_delegate absl_raw_logging_internal absl_log_severity)
add_libraries(pattern_libraries re2)
add_libraries(yaml_libraries yaml-cpp)
add_libraries(database_libraries sqlite3)
add_libraries(snappy_libraries snappy)
add_libraries(unpacking_libraries archive z zstd lzma bz2 nettle)
# libarchive's static library refers to formats that inquest never uses.
add_link_options(LINKER:--gc-sections)
