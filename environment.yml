# Everything to build, test and plot without root, except libcsv, for which see docs/cluster.md:
#   micromamba create -f environment.yml && micromamba activate gambol
name: gambol
channels:
  - conda-forge
dependencies:
  - c-compiler
  - cmake
  - make
  - pkg-config
  - openmpi
  - sundials >=7,<8
  - suitesparse
  - liblapack
  - libopenblas =*=*openmp*
  - libnetcdf
  - libfyaml
  - jansson
  - qhull
  - zlib
  - cxx-compiler # these two for contact routines
  - fortran-compiler
  # The Python package
  - python >=3.10
  - xarray
  - netcdf4
  - matplotlib-base
  - tqdm
  - pip
  # Tests
  - cmocka
  - pytest
  - hypothesis
  - scipy
  - meshio
  - jsonschema
  - pyyaml
  - salib
  - setuptools
  - wheel
