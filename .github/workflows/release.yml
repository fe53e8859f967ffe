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
            weftcl-* fpgaemu-* conda-channel.tar.gz SHA256SUMS gate/matrix.xml
