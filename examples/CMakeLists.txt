add_library(demo_numbers STATIC demo/numbers.cpp)
specwave_own_target(demo_numbers)
target_include_directories(demo_numbers INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})

specwave_program(specwave_demo PORTABLE demo/main.cpp)
target_link_libraries(specwave_demo PRIVATE demo_numbers)

if(SPECWAVE_CUDA)
  specwave_program(example_device device.cu)
endif()

if(SPECWAVE_QUICK_CHECKS)  # nvcc would take three times as long
  set(SPECWAVE_CUDA OFF)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG -DSPECWAVE_QUICK_COMPILE")
endif()

# nvcc where there is one; a build without CUDA gives them to the host compiler.
specwave_program(example_loop PORTABLE loop.cpp)
specwave_program(example_columns PORTABLE columns.cpp)
target_compile_options(example_columns PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Wno-sign-conversion>)  # it indexes by int
foreach(classic quadratic coupled_pair between_kernels both_ways compound)
  specwave_program(classic_${classic} PORTABLE classics/${classic}.cpp)
endforeach()
