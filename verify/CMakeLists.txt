unichain_add_layer(verify PUBLIC unichain::model)
