ascsim_layer(models SEES sim)

ascsim_sources(sources *.cpp)
add_library(models OBJECT ${sources})
target_link_libraries(models PRIVATE models_headers PkgConfig::SystemC Boost::context)
ascsim_precompile(models <systemc> <tlm> <boost/container/static_vector.hpp>)
