# Sets the option SPECWAVE_CUDA, on by default where there is a recent enough nvcc, and enables the language.

find_package(CUDAToolkit 12.1 QUIET)
set(specwave_cuda_found OFF)
if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE)
  set(specwave_cuda_found ON)
endif()
option(SPECWAVE_CUDA "Build the Cuda back end" ${specwave_cuda_found})
if(NOT SPECWAVE_CUDA)
  message(STATUS "specwave: building for the CPU only")
  return()
endif()

# 12.1 raised the limit on a kernel's arguments to 32 KiB.
find_package(CUDAToolkit 12.1 REQUIRED)
if(NOT DEFINED CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  # Machine code for Hopper; the driver compiles the intermediate code for any other GPU from Turing on.
  set(CMAKE_CUDA_ARCHITECTURES "75-virtual;90" CACHE STRING "GPU architectures to compile for")
endif()
enable_language(CUDA)

# CMake learnt in 3.25.2 that nvcc speaks C++20.
if(NOT CMAKE_CUDA20_STANDARD_COMPILE_OPTION)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  list(APPEND CMAKE_CUDA_COMPILE_FEATURES cuda_std_20)
endif()
