cmake_minimum_required(VERSION 3.25)
project(saltus VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Backpropagation networks for tables")

option(SALTUS_DEVELOP "Build the tests and benchmarks" OFF)
option(SALTUS_PYTHON "Build the Python module" OFF)
option(SALTUS_UNITY "Compile each folder as one file, which takes a third of the time" ON)
set(SALTUS_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_UNITY_BUILD ${SALTUS_UNITY})

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Page.cmake)

# Only the multiply-adds that the code asks for are fused, so that results do not vary by inlining.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wno-psabi;-ffp-contract=off;-fno-math-errno;-fno-trapping-math>")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # GCC 12 misfires on std::string.
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition;-Wno-restrict>")
endif()
if(MINGW)
  # GCC does not align the stack for wide vectors there. The programs need no DLL of the compiler's.
  add_compile_options(-Wa,-mbig-obj -Wa,-muse-unaligned-vector-move)
  add_link_options(-static)
endif()
if(SALTUS_SANITIZE)
  add_compile_options(-fsanitize=${SALTUS_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${SALTUS_SANITIZE})
endif()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.cc)
list(FILTER core_sources EXCLUDE REGEX "/src/cuda/[^/]*$")
if(WIN32)
  list(FILTER core_sources EXCLUDE REGEX "_posix.cc$")
else()
  list(FILTER core_sources EXCLUDE REGEX "_windows.cc$")
endif()
add_library(saltus_core OBJECT ${core_sources} ${PROJECT_BINARY_DIR}/page.cc)
set_target_properties(saltus_core PROPERTIES UNITY_BUILD_MODE GROUP)
list(FILTER core_sources EXCLUDE REGEX "/(kernels|system_[a-z]+).cc$")  # these have macros of their own
foreach(source ${core_sources})
  string(REGEX REPLACE ".*/([^/]+)/[^/]+$" "\\1" folder ${source})
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
endforeach()

# The device is a library apart, so that adding CUDA to a build compiles nothing else again.
add_library(saltus_device STATIC)
set_target_properties(saltus_device PROPERTIES UNITY_BUILD OFF)
include(cmake/Cuda.cmake)

set(libraries hwy fmt fast_float json utf8proc xxhash protozero zlib iconv)
list(TRANSFORM libraries PREPEND saltus_deps::)
target_include_directories(saltus_device PRIVATE include src)
target_link_libraries(saltus_device PRIVATE saltus_deps::fmt)
# The command line and the bindings see only the public headers.
target_include_directories(saltus_core PUBLIC include PRIVATE src)
target_link_libraries(saltus_core PUBLIC ${libraries} Threads::Threads INTERFACE saltus_device)
add_library(saltus_internal INTERFACE)
target_include_directories(saltus_internal INTERFACE src)
target_link_libraries(saltus_internal INTERFACE saltus_core $<TARGET_OBJECTS:saltus_core>)

# Instrumenting every unrolled tile takes the optimiser many minutes.
if(SALTUS_SANITIZE MATCHES fuzzer)
  set_source_files_properties(src/cpu/kernels.cc PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
elseif(SALTUS_SANITIZE)
  set_source_files_properties(src/cpu/kernels.cc PROPERTIES COMPILE_OPTIONS "-Og;-g0")
else()
  set_source_files_properties(src/cpu/kernels.cc PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
endif()

if(EMSCRIPTEN OR SALTUS_DEVELOP)
  add_subdirectory(playground)
endif()
if(EMSCRIPTEN)
  return()
endif()

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cc)
list(FILTER cli_sources EXCLUDE REGEX "/cli/main.cc$")
add_library(saltus_commands OBJECT ${cli_sources})
target_include_directories(saltus_commands INTERFACE cli)
target_link_libraries(saltus_commands PRIVATE saltus_core saltus_deps::cli11)
target_compile_definitions(saltus_commands PRIVATE SALTUS_VERSION="${PROJECT_VERSION}")
target_compile_options(saltus_commands PRIVATE $<$<CONFIG:Release>:-O1>)  # it does none of the work
set_target_properties(saltus_commands PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
add_executable(saltus_cli cli/main.cc)
set_target_properties(saltus_cli PROPERTIES OUTPUT_NAME saltus)
target_link_libraries(saltus_cli PRIVATE saltus_commands saltus_core)

# The library is shared, so that its users need none of its dependencies' packages.
add_library(saltus SHARED)
add_library(saltus::saltus ALIAS saltus)
target_link_libraries(saltus PRIVATE saltus_core)
target_compile_features(saltus PUBLIC cxx_std_20)
target_include_directories(saltus PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(saltus PROPERTIES VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

if(SALTUS_PYTHON)
  add_subdirectory(python)
endif()
include(cmake/Install.cmake)

if(SALTUS_DEVELOP)
  add_executable(saltus_bench bench/engine.cc)
  target_link_libraries(saltus_bench PRIVATE saltus_internal)
  add_executable(saltus_calls bench/calls.cc)
  target_link_libraries(saltus_calls PRIVATE saltus_internal)
  add_subdirectory(examples/cpp)
  add_subdirectory(tests)
endif()
