# OCL_ICD_VENDORS=build/vendors runs any program on this build.
configure_file(input: 'weftcl.icd.in', output: 'weftcl.icd', configuration: {'library': weftcl_library.full_path()})
