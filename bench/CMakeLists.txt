find_package(benchmark REQUIRED)

# Only the baselines are built for one processor. The library's side is the portable build that users get.
set(SPECWAVE_BASELINE_ARCH native CACHE STRING "-march for the benchmarks' plain loops")
set_source_files_properties(loops.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=${SPECWAVE_BASELINE_ARCH}")

specwave_program(specwave_targets main.cpp compare.cpp loops.cpp cpu_targets.cpp)
target_link_libraries(specwave_targets PRIVATE benchmark::benchmark TBB::tbb)
if(SPECWAVE_CUDA)
  target_sources(specwave_targets PRIVATE gpu_targets.cu)
  target_compile_definitions(specwave_targets PRIVATE SPECWAVE_BENCH_GPU)
endif()
