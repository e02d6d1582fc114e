saltus_require(googletest google/googletest v1.17.0 PACKAGE GTest TARGET GTest::gmock_main
               FOLDER googletest googletest/include googlemock googlemock/include
               SOURCES googletest/src/gtest-all.cc googlemock/src/gmock-all.cc googlemock/src/gmock_main.cc)

file(GLOB test_sources CONFIGURE_DEPENDS core/*.cc)
add_executable(saltus_tests ${test_sources})
target_link_libraries(saltus_tests PRIVATE saltus_internal saltus_deps::googletest)
set_target_properties(saltus_tests PROPERTIES UNITY_BUILD OFF)
target_compile_options(saltus_tests PRIVATE $<$<CONFIG:Release>:-O1>)  # compiles in half the time

# Linked only with libFuzzer (./dev fuzz); otherwise just compiled, so that they stay in step.
foreach(name table model)
  if(SALTUS_SANITIZE MATCHES fuzzer)
    add_executable(fuzz_${name} fuzz/${name}.cc)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT fuzz/${name}.cc)
  endif()
  target_link_libraries(fuzz_${name} PRIVATE saltus_internal)
endforeach()
