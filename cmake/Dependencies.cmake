# Each library comes from the system if it is there, and otherwise from a pinned upstream release. To
# use a local copy of its source, set FETCHCONTENT_SOURCE_DIR_<NAME>.
include(FetchContent)
option(SALTUS_FETCH "Build every library from source, even if the system has it" OFF)

# Makes the target saltus_deps::NAME. On the system it is the TARGET of a CMake PACKAGE, or else a
# HEADER and perhaps a LIBRARY. From source, it is the headers in FOLDER and those SOURCES that the
# release has. Upstream's own build files are not run, so they need not suit this CMake.
function(saltus_require name repository tag)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "TARGET;HEADER;LIBRARY" "PACKAGE;FOLDER;SOURCES;DEFINE")
  add_library(saltus_deps::${name} INTERFACE IMPORTED GLOBAL)
  if(arg_PACKAGE AND NOT SALTUS_FETCH)
    find_package(${arg_PACKAGE} QUIET GLOBAL)
    if(TARGET ${arg_TARGET})
      target_link_libraries(saltus_deps::${name} INTERFACE ${arg_TARGET})
      return()
    endif()
  elseif(arg_HEADER AND NOT SALTUS_FETCH)
    find_path(${name}_INCLUDE ${arg_HEADER})
    if(arg_LIBRARY)
      find_library(${name}_LIBRARY ${arg_LIBRARY})
    endif()
    if(${name}_INCLUDE AND (${name}_LIBRARY OR NOT arg_LIBRARY))
      target_include_directories(saltus_deps::${name} INTERFACE ${${name}_INCLUDE})
      target_link_libraries(saltus_deps::${name} INTERFACE ${${name}_LIBRARY})
      return()
    endif()
  endif()

  FetchContent_Declare(${name} GIT_REPOSITORY https://github.com/${repository}.git GIT_TAG ${tag}
                       GIT_SHALLOW ON GIT_SUBMODULES "" SOURCE_SUBDIR none)
  FetchContent_MakeAvailable(${name})
  set(root ${${name}_SOURCE_DIR})
  list(TRANSFORM arg_FOLDER PREPEND ${root}/)
  if(NOT arg_FOLDER)
    set(arg_FOLDER ${root})
  endif()
  target_include_directories(saltus_deps::${name} INTERFACE ${arg_FOLDER})
  target_compile_definitions(saltus_deps::${name} INTERFACE ${arg_DEFINE})
  list(TRANSFORM arg_SOURCES PREPEND ${root}/)
  file(GLOB sources ${arg_SOURCES})
  if(sources)
    add_library(saltus_${name} STATIC ${sources})
    set_target_properties(saltus_${name} PROPERTIES UNITY_BUILD OFF)
    target_include_directories(saltus_${name} PRIVATE ${arg_FOLDER})
    target_compile_definitions(saltus_${name} PRIVATE ${arg_DEFINE})
    target_compile_options(saltus_${name} PRIVATE -w)
    target_link_libraries(saltus_deps::${name} INTERFACE saltus_${name})
  endif()
endfunction()

saltus_require(hwy google/highway 1.4.0 PACKAGE hwy TARGET hwy::hwy DEFINE HWY_STATIC_DEFINE
               SOURCES hwy/abort.cc hwy/per_target.cc hwy/targets.cc)
saltus_require(fmt fmtlib/fmt 12.2.0 PACKAGE fmt 9 TARGET fmt::fmt FOLDER include SOURCES src/format.cc)
saltus_require(fast_float fastfloat/fast_float v8.2.9 HEADER fast_float/fast_float.h FOLDER include)
saltus_require(json nlohmann/json v3.11.3 PACKAGE nlohmann_json 3.11 TARGET nlohmann_json::nlohmann_json
               FOLDER include)
saltus_require(cli11 CLIUtils/CLI11 v2.7.2 PACKAGE CLI11 2.1 TARGET CLI11::CLI11 FOLDER include)
saltus_require(utf8proc JuliaStrings/utf8proc v2.11.3 HEADER utf8proc.h LIBRARY utf8proc
               SOURCES utf8proc.c DEFINE UTF8PROC_STATIC)
saltus_require(xxhash Cyan4973/xxHash v0.8.2 HEADER xxhash.h)
saltus_require(protozero mapbox/protozero v1.8.2 HEADER protozero/pbf_writer.hpp FOLDER include)
saltus_require(zlib madler/zlib v1.3.1 PACKAGE ZLIB TARGET ZLIB::ZLIB
               SOURCES *.c DEFINE Z_HAVE_UNISTD_H)
target_compile_definitions(saltus_deps::xxhash INTERFACE XXH_INLINE_ALL)

find_package(Threads REQUIRED)
# It is part of the C library on Linux, and of macOS.
find_package(Iconv QUIET)
if(TARGET Iconv::Iconv)
  add_library(saltus_deps::iconv ALIAS Iconv::Iconv)
else()
  saltus_require(iconv win-iconv/win-iconv v0.0.9 SOURCES win_iconv.c DEFINE WINICONV_CONST=)
endif()
