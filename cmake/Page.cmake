# Joins the report's style, scripts and Chart.js into one source file, page.cc.
find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js NO_CMAKE_FIND_ROOT_PATH)
if(NOT CHART_JS)
  FetchContent_Declare(chartjs DOWNLOAD_EXTRACT_TIMESTAMP ON SOURCE_SUBDIR none
    URL https://github.com/chartjs/Chart.js/releases/download/v3.9.1/chart.js-3.9.1.tgz)
  FetchContent_MakeAvailable(chartjs)
  set(CHART_JS ${chartjs_SOURCE_DIR}/dist/chart.min.js)
endif()
file(READ ${CHART_JS} chart_js)

set(page_dir ${PROJECT_SOURCE_DIR}/src/report/page)
foreach(part style.css parts.js scores.js network.js main.js)
  string(MAKE_C_IDENTIFIER ${part} variable)
  file(READ ${page_dir}/${part} ${variable})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_dir}/${part})
endforeach()
configure_file(${page_dir}/page.cc.in page.cc @ONLY)
