# What the problems compile once, for both processors.
add_library(specwave_problems STATIC
  alignments_on_cpu.cpp
  edits/call.cpp
  edits/drift.cpp
  edits/lone_pair.cpp
  edits/long_pairs.cpp
  edits/matches.cpp
  edits/on_cpu.cpp
  edits/owed.cpp
  edits/packed.cpp
  edits/paths.cpp
  edits/pieces.cpp
  edits/solver.cpp
  edits/word_band.cpp
  levenshtein.cpp
  search.cpp)
specwave_portable_sources(specwave_problems alignments_on_gpu.cpp viterbi_on_gpu.cpp)
if(SPECWAVE_CUDA)
  target_sources(specwave_problems PRIVATE edits/on_gpu.cu)
else()
  target_sources(specwave_problems PRIVATE edits/no_gpu.cpp)
endif()
add_library(specwave::problems ALIAS specwave_problems)
specwave_own_target(specwave_problems)
set_target_properties(specwave_problems PROPERTIES POSITION_INDEPENDENT_CODE ON EXPORT_NAME problems)
if(NOT SPECWAVE_INSTALL)  # then only a project that links it waits for it
  set_target_properties(specwave_problems PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
target_link_libraries(specwave_problems PUBLIC specwave::specwave)

# Vectors are passed only to functions that are inlined, so no calling convention applies.
target_compile_options(specwave_problems PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Wno-psabi>)

# g++ would put off collecting a tile's right edge until its last row, and spill all that goes into it.
set_source_files_properties(edits/on_cpu.cpp PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fno-tree-ter>)
