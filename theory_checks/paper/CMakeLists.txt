unichain_add_layer(paper PUBLIC unichain::engine)
unichain_optimise_lightly(unichain_paper)
