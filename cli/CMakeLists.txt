ascsim_layer(cli SEES workloads analysis)
