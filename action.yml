name: Set up weftcl
description: Installs the weftcl OpenCL CPU runtime from its tarball or zip, and selects it for the steps that follow.
inputs:
  source:
    description: The path or direct URL of the tarball, or on Windows of the zip.
    required: true
  sha256:
    description: Its SHA-256 checksum, from SHA256SUMS. A URL needs it.
    default: ''
  folder:
    description: Where to install it. By default, in the runner's temporary folder.
    default: ''
  check:
    description: What to check in kernels, as in WEFTCL_CHECK, such as `all`. By default, nothing.
    default: ''
outputs:
  report:
    description: With `check`, the SARIF file that findings go to.
    value: ${{ steps.install.outputs.report }}
  folder:
    description: Where it was installed.
    value: ${{ steps.install.outputs.folder }}
runs:
  using: composite
  steps:
    - id: install
      shell: bash
      env:
        SOURCE: ${{ inputs.source }}
        SHA256: ${{ inputs.sha256 }}
        FOLDER: ${{ inputs.folder }}
        CHECK: ${{ inputs.check }}
      run: |
        folder=${FOLDER:-$RUNNER_TEMP/weftcl}
        if [[ ${RUNNER_OS:-} == Windows ]]; then
          # With forward slashes, which both bash and Windows's programs take.
          folder=$(cygpath --mixed --absolute -- "$folder")
          bash "$(cygpath --mixed -- "$GITHUB_ACTION_PATH")/recipe/tarball/unpack.sh" "$SOURCE" "$SHA256" "$folder"
          bin=$folder tool=$folder/weftcl.exe separator=';'
          # An elevated process, as on GitHub's runners, reads only the registry. Others may not write to it.
          "$tool" register || true
          eval "$("$tool" env --shell sh 2>/dev/null | grep -v '^export PATH=')"
          names=(OCL_ICD_FILENAMES SYCL_DEVICE_ALLOWLIST)
        else
          folder=$(realpath -m -- "$folder")
          bash "$GITHUB_ACTION_PATH/recipe/tarball/unpack.sh" "$SOURCE" "$SHA256" "$folder"
          bin=$folder/bin tool=$folder/bin/weftcl separator=:
          eval "$("$tool" env)"
          # Every loader reads a folder. OCL_ICD_FILENAMES stays unset: ocl-icd 2.3.5 damages the heap if it is empty.
          "$tool" register --dir "$folder/vendors"
          export OCL_ICD_VENDORS="$folder/vendors/"
          unset OCL_ICD_FILENAMES
          names=(OCL_ICD_VENDORS SYCL_DEVICE_ALLOWLIST LD_LIBRARY_PATH)
        fi
        for name in "${names[@]}"; do
          if [[ -v $name ]]; then echo "$name=${!name}" >>"$GITHUB_ENV"; fi
        done
        if [[ $CHECK ]]; then
          # A misspelt check would let the job pass with nothing checked.
          word='(bounds|races|barriers|uninitialized|all|none)'
          if [[ ! $CHECK =~ ^$word(,\ ?$word)*$ ]]; then
            echo "the input 'check' takes a list with commas of $word" >&2
            exit 1
          fi
          export WEFTCL_CHECK=$CHECK WEFTCL_CHECK_REPORT=$RUNNER_TEMP/weftcl.sarif
          export PYTHONPATH=${PYTHONPATH:+$PYTHONPATH$separator}$folder/share/weftcl/pytest
          for name in WEFTCL_CHECK WEFTCL_CHECK_REPORT PYTHONPATH; do echo "$name=${!name}" >>"$GITHUB_ENV"; done
          echo "report=$WEFTCL_CHECK_REPORT" >>"$GITHUB_OUTPUT"
        fi
        echo "$bin" >>"$GITHUB_PATH"
        echo "folder=$folder" >>"$GITHUB_OUTPUT"
        "$tool" doctor
