# The runner of the M-in, M-out cases (*.pqtest).
file(GLOB runner CONFIGURE_DEPENDS pqtest/*.cc)
if(runner)
  pqflow_executable(pqtest dataflow ${runner})
  target_include_directories(pqtest PRIVATE .)
endif()

# GoogleTest cases, for what M cannot reach.
find_package(GTest REQUIRED)
find_package(Parquet REQUIRED)
file(GLOB_RECURSE cases CONFIGURE_DEPENDS *_test.cc)
if(cases)
  pqflow_executable(unit_tests dataflow ${cases})
  target_include_directories(unit_tests PRIVATE .)
  target_link_libraries(unit_tests PRIVATE GTest::gtest_main Parquet::parquet_shared)
endif()

# Preloaded by e2e/test_crashes.py. Sanitizers belong to the program that it is loaded into.
add_library(failing_calls MODULE e2e/failing_calls.cc)
target_compile_options(failing_calls PRIVATE -fno-sanitize=all)
target_link_options(failing_calls PRIVATE -fno-sanitize=all)

# Every build compiles the fuzz targets, so that they keep up with the code. Only Clang can link them.
add_library(fuzz_targets OBJECT fuzz/main.cc fuzz/targets.cc)
target_include_directories(fuzz_targets PRIVATE .)
target_link_libraries(fuzz_targets PRIVATE $<COMPILE_ONLY:pqflow_dataflow>)
if(PQFLOW_SANITIZE MATCHES fuzzer)
  pqflow_executable(pqfuzz dataflow $<TARGET_OBJECTS:fuzz_targets>)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-resource-dir OUTPUT_VARIABLE clang OUTPUT_STRIP_TRAILING_WHITESPACE)
  target_link_libraries(pqfuzz PRIVATE ${clang}/lib/linux/libclang_rt.fuzzer_no_main-${CMAKE_SYSTEM_PROCESSOR}.a)
endif()
