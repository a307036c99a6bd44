cmake_minimum_required(VERSION 4.4)
project(specwave VERSION 0.1.0 DESCRIPTION "Exact speculative execution of serial loops" LANGUAGES CXX)

option(SPECWAVE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SPECWAVE_EXAMPLES "Build the examples and the demo" ${PROJECT_IS_TOP_LEVEL})
option(SPECWAVE_COMMAND "Build the specwave command" ${PROJECT_IS_TOP_LEVEL})
option(SPECWAVE_INSTALL "Add the rules that install and package specwave" ${PROJECT_IS_TOP_LEVEL})
option(SPECWAVE_BENCHMARKS "Build the benchmarks" OFF)
option(SPECWAVE_QUICK_CHECKS "For CI: build the benchmarks and examples only to check them, and few of the GPU's tests" OFF)
option(SPECWAVE_WERROR "Treat warnings in specwave's own targets as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(cmake/compilers.cmake)
if(specwave_compiler_fault)
  message(FATAL_ERROR "${specwave_compiler_fault}")
endif()

include(cmake/cuda.cmake)
include(cmake/own_targets.cmake)
find_package(TBB 2021 REQUIRED)

# Headers sit in the folders of their layers, and are included as <specwave/...>.
set(SPECWAVE_INCLUDE_DIR ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${SPECWAVE_INCLUDE_DIR}/specwave)
foreach(entry specwave.hpp kernels engine problems)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${entry} ${SPECWAVE_INCLUDE_DIR}/specwave/${entry} SYMBOLIC)
endforeach()

# ThreadSanitizer cannot see into TBB, so its build takes other workers.
set(SPECWAVE_WORKERS kernels/cpu/workers.cpp CACHE STRING "The source that implements kernels/cpu/workers.hpp")
mark_as_advanced(SPECWAVE_WORKERS)

# Static, because it launches its users' kernels and so must share their CUDA runtime.
add_library(specwave STATIC
  engine/auto.cpp
  engine/checks.cpp
  engine/cpu.cpp
  engine/diagnosis.cpp
  engine/estimate.cpp
  engine/forgetting.cpp
  engine/layout.cpp
  engine/probe.cpp
  engine/progress.cpp
  engine/report.cpp
  engine/stage.cpp
  engine/wavefront/driver.cpp
  engine/wavefront/grids.cpp
  engine/wavefront/machine.cpp
  engine/wavefront/row_blocks.cpp
  kernels/cpu/executor.cpp
  kernels/cpu/instruction_set.cpp
  kernels/cpu/items.cpp
  kernels/cpu/lane_group.cpp
  kernels/cpu/marks.cpp
  kernels/cpu/memory.cpp
  kernels/cpu/relay.cpp
  kernels/cpu/sharing.cpp
  kernels/cpu/timing.cpp
  kernels/cpu/transpose.cpp
  ${SPECWAVE_WORKERS}
  kernels/refuse.cpp
  kernels/wavefront/letter_table.cpp)
add_library(specwave::specwave ALIAS specwave)
specwave_own_target(specwave)
set_target_properties(specwave PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(specwave PUBLIC $<BUILD_INTERFACE:${SPECWAVE_INCLUDE_DIR}>)
target_link_libraries(specwave PRIVATE TBB::tbb)

# The headers are C++20, since nvcc compiles them too. CMake refuses CUDA's feature in a folder that lacks the language.
target_compile_features(specwave INTERFACE cxx_std_20 "$<$<BOOL:$<CUDA_COMPILER_ID>>:cuda_std_20>")

# A fused multiply-add rounds once where the loop as written rounds twice, and a compiler fuses as it pleases, so
# exactness needs contraction off. Without traps, conditionals vectorise. Relaxed constexpr lets kernels call std::min.
target_compile_options(specwave PUBLIC
  "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-trapping-math>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;--expt-relaxed-constexpr;-Xcompiler=-ffp-contract=off,-fno-trapping-math>")

# nvcc's host compiler may be one whose vectoriser fuses; see kernels/cpu/instruction_set.hpp.
target_compile_options(specwave PUBLIC $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fopenmp-simd>)

# g++ runs a step in SIMD lanes only if it has unrolled the step's own loops, which by default stops at 16 turns. A cell
# that loops over 24 cells of the row above then gains sevenfold.
set(unroll --param=max-completely-peel-times=64)
target_compile_options(specwave PUBLIC
  $<$<COMPILE_LANG_AND_ID:CXX,GNU>:${unroll}>
  $<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<CXX_COMPILER_ID:GNU>>:-Xcompiler=${unroll}>)

if(SPECWAVE_CUDA)
  target_sources(specwave PRIVATE engine/cuda.cpp engine/launch_plan.cpp
    kernels/cuda/copy.cpp kernels/cuda/device.cpp kernels/cuda/transfer.cpp)
  target_link_libraries(specwave PRIVATE $<BUILD_INTERFACE:CUDA::cudart_static>)
else()
  target_sources(specwave PRIVATE kernels/cuda/no_device.cpp)
endif()

add_subdirectory(problems)
if(SPECWAVE_COMMAND OR SPECWAVE_BENCHMARKS)
  add_subdirectory(cli)
endif()

if(SPECWAVE_INSTALL)
  include(cmake/install.cmake)
endif()

if(SPECWAVE_TESTS)
  enable_testing()
endif()
if(SPECWAVE_EXAMPLES)
  add_subdirectory(examples)
endif()
if(SPECWAVE_TESTS)
  add_subdirectory(tests)
endif()
if(SPECWAVE_BENCHMARKS)
  add_subdirectory(bench)
endif()
