cmake_minimum_required(VERSION 3.25)
project(homes CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(saltus REQUIRED)
endif()
add_executable(homes homes.cc)
target_link_libraries(homes PRIVATE saltus::saltus)
