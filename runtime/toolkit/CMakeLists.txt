# Lays out a folder shaped like a CANN installation. It has the same place beside bin/ and lib/ in the build
# tree and once installed, so all its links are relative.
set(root ${PROJECT_BINARY_DIR}/lib/ascsim/toolkit)

function(toolkit_link target name)
  get_filename_component(folder ${root}/${name} DIRECTORY)
  file(MAKE_DIRECTORY ${folder})
  file(CREATE_LINK ${target} ${root}/${name} SYMBOLIC)
endfunction()

toolkit_link(${PROJECT_SOURCE_DIR}/runtime/include include)
foreach(program ascsim bisheng ccec msprof msopprof)
  toolkit_link(../../../../bin/ascsim bin/${program})
endforeach()
toolkit_link(../../bin tools/profiler/bin)
toolkit_link(../../bin tools/msopprof/bin)
toolkit_link(../bin compiler/bin)
toolkit_link(../../bin compiler/ccec_compiler/bin)

# Projects link these by name or by path. They are one library, so that a program has one copy of its state.
foreach(library ascsim ascendcl acl_rt acl_mdl acl_op_executor nnopbase opapi opapi_math opapi_nn opapi_transformer
        tiling_api register
        graph graph_base platform ascendc_runtime runtime error_manager profapi ge_common_base unified_dlog mmpa
        ascend_dump c_sec ascendalog msprofiler acl_rt_impl runtime_camodel npu_drv npu_drv_camodel cudart)
  toolkit_link(../../../libascsim.so lib64/lib${library}.so)
endforeach()

configure_file(set_env.sh ${root}/set_env.sh COPYONLY)
toolkit_link(../set_env.sh bin/setenv.bash)

set(cmake_folder compiler/tikcpp/ascendc_kernel_cmake)
ascsim_sources(cmake_files cmake/*)
list(JOIN ASCSIM_DEVICE_OPTIONS " " device_options)
foreach(file IN LISTS cmake_files)
  get_filename_component(name ${file} NAME)
  configure_file(${file} ${root}/${cmake_folder}/${name} COPYONLY)
endforeach()
toolkit_link(../compiler/tikcpp tools/tikcpp)
toolkit_link(compiler/tikcpp tikcpp)
configure_file(tikicpulib-config.cmake.in ${root}/tools/tikicpulib/lib/cmake/tikicpulib-config.cmake @ONLY)
