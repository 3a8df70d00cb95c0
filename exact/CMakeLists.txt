unichain_add_layer(exact
  PUBLIC unichain::claim_checker $<BUILD_INTERFACE:Eigen3::Eigen>
  PRIVATE unichain::c_glpk unichain::c_flint
  LIGHT solve table)
unichain_use_if_found(unichain_exact ${UNICHAIN_SPECTRA_DIR} UNICHAIN_HAS_SPECTRA)
