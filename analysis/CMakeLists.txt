ascsim_layer(analysis SEES sim)

ascsim_sources(sources *.cpp)
add_library(analysis STATIC ${sources})
target_link_libraries(analysis PUBLIC analysis_headers)
ascsim_precompile(analysis)
