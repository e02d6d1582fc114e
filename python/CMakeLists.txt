find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module
             ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB binding_sources CONFIGURE_DEPENDS bindings/*.cc)
# Before Python 3.12, the stable ABI needs nanobind's own library as a package apart.
if(SKBUILD_SABI_VERSION VERSION_EQUAL 3.11)
  set(abi BACKEND_MODULE nanobind_backend)
elseif(SKBUILD_SABI_VERSION)
  set(abi STABLE_ABI)
endif()
nanobind_add_module(_core ${abi} NB_SUPPRESS_WARNINGS ${binding_sources})
set_target_properties(_core PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(_core PRIVATE saltus_commands saltus_core)
target_compile_definitions(_core PRIVATE SALTUS_VERSION="${PROJECT_VERSION}")
if(TARGET nanobind-static)
  set_target_properties(nanobind-static PROPERTIES UNITY_BUILD OFF COMPILE_WARNING_AS_ERROR OFF)
endif()
if(NOT SKBUILD)  # so that the package imports straight from the checkout
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/saltus)
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/saltus-formats
       CONTENT "#!/bin/sh\nPYTHONPATH='${CMAKE_CURRENT_SOURCE_DIR}' exec '${Python_EXECUTABLE}' '${CMAKE_CURRENT_SOURCE_DIR}/saltus/__main__.py' \"$@\"\n"
       FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
endif()
