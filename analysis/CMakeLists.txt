ascsim_layer(analysis SEES sim)

ascsim_sources(sources *.cpp)
add_library(analysis STATIC ${sources})
target_link_libraries(analysis PUBLIC analysis_headers)
ascsim_precompile(analysis)

# A report carries the plotting library and its licence, so that it works offline.
find_file(D3_SCRIPT d3.min.js PATHS /usr/share/nodejs/d3/dist REQUIRED)
find_file(D3_LICENCE copyright PATHS /usr/share/doc/node-d3 NO_DEFAULT_PATH REQUIRED)
set(report ${CMAKE_CURRENT_SOURCE_DIR}/report)
ascsim_embed(analysis report_files "${report}/frame.html;${report}/style.css;${D3_SCRIPT};${D3_LICENCE}")
foreach(folder common run sweep)
  ascsim_embed(analysis ${folder}_report_scripts ${report}/${folder}/*.js)
endforeach()
