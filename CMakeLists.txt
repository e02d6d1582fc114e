cmake_minimum_required(VERSION 3.25)
project(saltus VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Backpropagation networks for tables")

option(SALTUS_DEVELOP "Build the tests and benchmarks" OFF)
option(SALTUS_PYTHON "Build the Python module" OFF)
set(SALTUS_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Page.cmake)

# Only the multiply-adds that the code asks for are fused, so that results do not vary by inlining.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-ffp-contract=off;-fno-math-errno;-fno-trapping-math>")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # GCC 12 misfires on std::string.
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition;-Wno-restrict>")
endif()
if(SALTUS_SANITIZE)
  add_compile_options(-fsanitize=${SALTUS_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${SALTUS_SANITIZE})
endif()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.cc)
list(FILTER core_sources EXCLUDE REGEX "/src/cuda/[^/]*$")
add_library(saltus_core OBJECT ${core_sources} ${PROJECT_BINARY_DIR}/page.cc)
# The command line and the bindings see only the public headers.
target_include_directories(saltus_core PUBLIC include PRIVATE src)
add_library(saltus_internal INTERFACE)
target_include_directories(saltus_internal INTERFACE src)
target_link_libraries(saltus_internal INTERFACE saltus_core $<TARGET_OBJECTS:saltus_core>)
target_link_libraries(saltus_core PUBLIC
  Threads::Threads Iconv::Iconv ZLIB::ZLIB hwy::hwy fmt::fmt FastFloat::fast_float
  nlohmann_json::nlohmann_json saltus_deps::utf8proc saltus_deps::xxhash saltus_deps::protozero)
include(cmake/Cuda.cmake)

# Instrumenting every unrolled tile takes the optimiser many minutes.
if(SALTUS_SANITIZE MATCHES fuzzer)
  set_source_files_properties(src/cpu/kernels.cc PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
elseif(SALTUS_SANITIZE)
  set_source_files_properties(src/cpu/kernels.cc PROPERTIES COMPILE_OPTIONS "-Og;-g0")
endif()

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cc)
list(FILTER cli_sources EXCLUDE REGEX "/cli/main.cc$")
add_library(saltus_commands OBJECT ${cli_sources})
target_include_directories(saltus_commands INTERFACE cli)
target_link_libraries(saltus_commands PRIVATE saltus_core CLI11::CLI11)
add_executable(saltus_cli cli/main.cc)
set_target_properties(saltus_cli PROPERTIES OUTPUT_NAME saltus)
target_link_libraries(saltus_cli PRIVATE saltus_commands saltus_core)
set_source_files_properties(cli/arguments.cc PROPERTIES
                            COMPILE_DEFINITIONS SALTUS_VERSION="${PROJECT_VERSION}")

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
