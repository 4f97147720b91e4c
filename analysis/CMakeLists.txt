ascsim_layer(analysis SEES sim)
