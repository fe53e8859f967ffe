channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - pyopencl=2026.1.1
  - ocl-icd=2.3
  - mako=1
  - scipy=1
  - clblast=1.5.2
  - openmm=8.6.1
  - pyfai-base=2026.9
  - pip
  - pip:
      - opencv-python-headless==5.1.0.95
