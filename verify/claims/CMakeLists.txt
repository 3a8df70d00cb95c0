unichain_add_layer(claim_checker PUBLIC unichain::verify PRIVATE unichain::c_arb unichain::c_flint)
unichain_optimise_lightly(unichain_claim_checker)
