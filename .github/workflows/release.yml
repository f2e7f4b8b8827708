# A tag such as v0.2.0 gives a draft release with an archive for each system.
name: release
on:
  push:
    tags: ['v[0-9]+.[0-9]+.[0-9]+*']
permissions:
  contents: read
defaults:
  run:
    shell: bash
jobs:
  build:
    strategy:
      matrix:
        include:
          # The binary needs a glibc no older than its builder's.
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      NAME: hitaudit-${{ github.ref_name }}-${{ matrix.target }}
      RUSTUP_TOOLCHAIN: '1.100'
      # So that Windows needs no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET" --no-self-update
      - run: cargo build --locked --release --target "$TARGET"
      - name: Check the binary, and pack it
        run: |
          binary=target/$TARGET/release/hitaudit
          if [[ $RUNNER_OS == Windows ]]; then binary+=.exe; fi
          if [[ $("$binary" --version) != "hitaudit ${GITHUB_REF_NAME#v}" ]]; then
            echo "::error::The tag is not the version in Cargo.toml"
            exit 1
          fi
          "$binary" gate fixtures --baseline fixtures/baseline.toml

          mkdir -p dist "$NAME/completions"
          cp -R "$binary" README.md CHANGELOG.md docs examples "$NAME"
          "$binary" man >"$NAME/hitaudit.1"
          for pair in bash:hitaudit.bash zsh:_hitaudit fish:hitaudit.fish powershell:_hitaudit.ps1 elvish:hitaudit.elv; do
            "$binary" completions "${pair%:*}" >"$NAME/completions/${pair#*:}"
          done
          if [[ $RUNNER_OS == Windows ]]; then 7z a "dist/$NAME.zip" "$NAME"; else tar -czf "dist/$NAME.tar.gz" "$NAME"; fi
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error
  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: sha256sum hitaudit-* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes 'See CHANGELOG.md.' hitaudit-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
