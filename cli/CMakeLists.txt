ascsim_layer(cli SEES workloads analysis)

ascsim_sources(sources *.cpp)
add_executable(ascsim ${sources})
target_link_libraries(ascsim PRIVATE cli_headers workloads analysis CLI11::CLI11)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS ASCSIM_VERSION="${PROJECT_VERSION}")
