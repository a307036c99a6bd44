# How specwave builds its own code. None of this reaches its users.

function(specwave_own_target target)
  set(warnings -Wall -Wextra -Wshadow -Wconversion -Wnon-virtual-dtor -Woverloaded-virtual)
  if(CMAKE_UNITY_BUILD)  # g++ takes joined sources for headers
    list(APPEND warnings $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  endif()
  if(SPECWAVE_WERROR)
    set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ON)
  endif()
  list(JOIN warnings "," host_warnings)
  # The host code that nvcc generates is not pedantic.
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:${warnings};-Wpedantic;-Wold-style-cast>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${host_warnings}>")
  # nvcc has C++23 only from 13.3 on. There are no modules, and looking for them would read each source twice.
  set_target_properties(${target} PROPERTIES
    CXX_STANDARD 23 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF CXX_SCAN_FOR_MODULES OFF
    CUDA_STANDARD 20 CUDA_STANDARD_REQUIRED ON CUDA_EXTENSIONS OFF)
endfunction()

# Adds sources that use the GPU where they can: nvcc compiles them if there is one.
function(specwave_portable_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  if(SPECWAVE_CUDA AND ARGN)
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CUDA)
  endif()
endfunction()

# An executable, some of whose sources may be PORTABLE.
function(specwave_program target)
  cmake_parse_arguments(PARSE_ARGN program "" "" "PORTABLE")
  add_executable(${target} ${program_UNPARSED_ARGUMENTS})
  specwave_portable_sources(${target} ${program_PORTABLE})
  specwave_own_target(${target})
  target_link_libraries(${target} PRIVATE specwave::specwave)
endfunction()
