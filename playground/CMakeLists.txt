file(GLOB playground_sources CONFIGURE_DEPENDS *.cc)
if(NOT EMSCRIPTEN)  # only compiled, so that it stays in step
  add_library(saltus_playground OBJECT ${playground_sources})
  target_link_libraries(saltus_playground PRIVATE saltus_internal)
  return()
endif()

add_executable(saltus_playground ${playground_sources})
target_link_libraries(saltus_playground PRIVATE saltus_internal workerfs.js)
# From -O2, linking runs binaryen, and conda-forge pairs emscripten 4 with one that is too old.
target_link_options(saltus_playground PRIVATE -O1 -sASSERTIONS=0 --no-entry -sSINGLE_FILE -sMODULARIZE
  -sEXPORT_NAME=loadEngine -sENVIRONMENT=worker -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=1MB
  -sDYNAMIC_EXECUTION=0 -sEXPORTED_FUNCTIONS=_saltus_answer -sEXPORTED_RUNTIME_METHODS=ccall,FS
  --js-library=${CMAKE_CURRENT_SOURCE_DIR}/imports.js)
