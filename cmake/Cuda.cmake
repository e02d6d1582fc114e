# Adds the CUDA engine to saltus_device or, without a toolkit, the file that says that it is absent.
include(CheckLanguage)
set(SALTUS_CUDA AUTO CACHE STRING "Build the CUDA engine: ON, OFF, or AUTO for when nvcc is found")
if(SALTUS_CUDA STREQUAL AUTO)
  check_language(CUDA)
  find_package(CUDAToolkit 12 QUIET)
  if(NOT CMAKE_CUDA_COMPILER OR NOT CUDAToolkit_FOUND)
    set(SALTUS_CUDA OFF)
  endif()
endif()
if(NOT SALTUS_CUDA)
  target_sources(saltus_device PRIVATE src/cuda/absent.cc)
  return()
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 80-real 90)
endif()
set(CMAKE_CUDA_RUNTIME_LIBRARY None)
enable_language(CUDA)
find_package(CUDAToolkit 12 REQUIRED)
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)  # CMake knows it only from 3.25.2

file(GLOB cuda_sources CONFIGURE_DEPENDS src/cuda/*.cc src/cuda/*.cu)
list(FILTER cuda_sources EXCLUDE REGEX "/absent.cc$")
target_sources(saltus_device PRIVATE ${cuda_sources})
set_target_properties(saltus_device PROPERTIES CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}"
                      CUDA_EXTENSIONS OFF)
# As on the CPU, subnormals are flushed and only the multiply-adds asked for are fused. Division and
# square roots are within two units in the last place.
target_compile_options(saltus_device PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr
  --ftz=true --fmad=false --prec-div=false --prec-sqrt=false>)
# The static runtime looks for the driver only when it is first called, so the program starts without.
target_link_libraries(saltus_device PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
