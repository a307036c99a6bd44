# CI has no GPU and times nothing, so what nvcc compiles need not be fast. This saves a third of its time.
set(CMAKE_CUDA_FLAGS_RELEASE "-O1 -DNDEBUG --Ofast-compile=max" CACHE STRING "")
