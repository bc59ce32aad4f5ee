find_package(GTest REQUIRED)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cc)
list(FILTER test_sources EXCLUDE REGEX "/tests/(support/fake_nvml|fuzz)/")
add_executable(unit_tests ${test_sources})
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 6)
# The tests themselves need no speed, and compile three times as fast without it.
target_compile_options(unit_tests PRIVATE -O0)
target_include_directories(unit_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(unit_tests PRIVATE inquest_cli GTest::gmock GTest::gtest_main)
add_test(NAME unit_tests COMMAND unit_tests)

if(INQUEST_SANITIZE STREQUAL address)
  add_subdirectory(fuzz)
endif()

# A stand-in for the driver's library, compiled against NVIDIA's own header.
find_path(NVML_INCLUDE nvml.h PATH_SUFFIXES targets/x86_64-linux/include targets/sbsa-linux/include)
if(NVML_INCLUDE)
  add_library(fake_nvml SHARED support/fake_nvml/fake_nvml.cc)
  target_include_directories(fake_nvml SYSTEM PRIVATE ${NVML_INCLUDE})
  target_include_directories(fake_nvml PRIVATE ${PROJECT_SOURCE_DIR}/src)
  set_target_properties(fake_nvml PROPERTIES PREFIX "" OUTPUT_NAME libnvidia-ml SUFFIX .so.1
                                             LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fake_nvml)
endif()
