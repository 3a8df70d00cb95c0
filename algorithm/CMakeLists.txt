unichain_add_layer(algorithm PUBLIC unichain::simulation PRIVATE ${CMAKE_DL_LIBS})
