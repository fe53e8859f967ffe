name: Release
on:
  push:
    tags: ['v*']
permissions:
  contents: write
jobs:
  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/install-system-packages.sh
      - run: ./dev dist
      - name: Allow the user namespace that the gate's chroot test needs
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: ./dev gate
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: matrix
          path: dist/gate
      - run: ./dev publish release
      - name: Attach the files to the tag
        env:
          GH_TOKEN: ${{ github.token }}
        working-directory: release
        run: |
          tar -czf conda-channel.tar.gz conda
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes \
            weftcl-* fpgaemu-* aarch64/* conda-channel.tar.gz SHA256SUMS gate/matrix*.xml
  windows:
    needs: release
    runs-on: windows-2022
    timeout-minutes: 120
    defaults:
      run:
        shell: bash -el {0}
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: release
          create-args: --channel conda-forge python=3.12 pip wheel rattler-build=0.63
      - run: python recipe/windows_release.py dist
      - run: python recipe/windows_release.py gate
      - run: python recipe/windows_release.py publish release
      - run: echo "ZIP=$(echo release/*.zip)" >>"$GITHUB_ENV"
      - uses: ./
        with:
          source: ${{ env.ZIP }}
      - run: weftcl.exe smoke
      - name: Attach the files to the tag
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release upload "$GITHUB_REF_NAME" release/*
