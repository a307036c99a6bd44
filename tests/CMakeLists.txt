find_package(GTest REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_library(EDLIB_LIBRARY edlib REQUIRED)
include(GoogleTest)

include(support/parasail.cmake)

function(specwave_tests target)
  cmake_parse_arguments(PARSE_ARGN tests "" "" PROPERTIES)
  specwave_program(${target} ${tests_UNPARSED_ARGUMENTS})
  target_link_libraries(${target} PRIVATE GTest::gtest_main GTest::gmock Eigen3::Eigen TBB::tbb)
  target_compile_definitions(${target} PRIVATE $<$<BOOL:${SPECWAVE_CUDA}>:SPECWAVE_TEST_DEVICE_MEMORY>)
  # nvcc remarks on annotations in Eigen's own headers.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-diag-suppress=20012>)
  gtest_discover_tests(${target} NO_PRETTY_TYPES NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60
    PROPERTIES LABELS ${target} ${tests_PROPERTIES})
endfunction()

# What ThreadSanitizer runs too.
specwave_tests(threaded_tests differential_test.cpp exceptions_test.cpp wavefront_test.cpp)

specwave_tests(cpu_tests affine_test.cpp cpu_test.cpp parts_test.cpp registry_test.cpp steps_test.cpp)

# No instruction set makes a difference to what these check.
specwave_tests(interface_tests arguments_test.cpp probe_test.cpp scheduler_test.cpp views_test.cpp)
target_compile_definitions(interface_tests PRIVATE SPECWAVE_QUICK_COMPILE)
# These have many steps and few rows.
set_source_files_properties(arguments_test.cpp views_test.cpp PROPERTIES COMPILE_OPTIONS -O0)

if(SPECWAVE_QUICK_CHECKS)  # other tests take the same kernels through each instruction set
  set_source_files_properties(affine_test.cpp parts_test.cpp sequences_test.cpp
    PROPERTIES COMPILE_OPTIONS "-O1;-DSPECWAVE_QUICK_COMPILE")
endif()

specwave_tests(debug_checks_tests debug_checks_test.cpp)
specwave_tests(problems_tests levenshtein_test.cpp search_test.cpp sequences_test.cpp support/edits.cpp)
target_link_libraries(problems_tests PRIVATE specwave::problems parasail_scores ${EDLIB_LIBRARY})
if(SPECWAVE_CUDA)
  target_sources(problems_tests PRIVATE prebuilt_test.cpp)
  specwave_tests(cuda_tests cuda_test.cu)
  if(NOT SPECWAVE_QUICK_CHECKS)  # these take minutes to compile, and the CPU runs the same suites
    target_sources(cuda_tests PRIVATE affine_test.cu parts_test.cu steps_test.cu wavefront_test.cu)
  endif()
  target_link_libraries(cuda_tests PRIVATE specwave::problems parasail_scores)
  specwave_program(with_gpu support/with_gpu.cpp)
endif()
add_subdirectory(memory)

if(SPECWAVE_EXAMPLES)
  include(examples.cmake)
endif()
if(SPECWAVE_COMMAND)
  find_package(ZLIB REQUIRED)
  specwave_tests(command_tests command_input_test.cpp command_test.cpp)
  target_link_libraries(command_tests PRIVATE ZLIB::ZLIB)
  target_compile_definitions(command_tests PRIVATE SPECWAVE_COMMAND="$<TARGET_FILE:specwave_command>")
  add_dependencies(command_tests specwave_command)
endif()
add_subdirectory(docs)
add_subdirectory(misuse)
add_subdirectory(fuzz)
