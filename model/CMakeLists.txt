unichain_add_layer(model PUBLIC unichain::support unichain::c_gmp)
