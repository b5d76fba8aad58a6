name: Precedent
description: Installs a released Precedent, so that later steps can run `precedent check`.
branding:
  icon: bookmark
  color: blue
inputs:
  version:
    description: The release's tag, such as v0.2.0. By default the tag after the action's @, or else the latest release.
    default: ""
  token:
    description: Reads the release.
    default: ${{ github.token }}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        REPOSITORY: ${{ github.action_repository }}
        REFERENCE: ${{ github.action_ref }}
        VERSION: ${{ inputs.version }}
      run: |
        case $RUNNER_OS-$RUNNER_ARCH in
          Linux-X64) wheel='*linux*x86_64.whl' ;;
          Linux-ARM64) wheel='*linux*aarch64.whl' ;;
          macOS-X64) wheel='*macosx*x86_64.whl' ;;
          macOS-ARM64) wheel='*macosx*arm64.whl' ;;
          Windows-X64) wheel='*win_amd64.whl' ;;
          *) echo "::error::Precedent has no release for $RUNNER_OS on $RUNNER_ARCH"; exit 1 ;;
        esac
        if [[ -z $VERSION && $REFERENCE =~ ^v[0-9]+\.[0-9]+\.[0-9]+$ ]]; then VERSION=$REFERENCE; fi
        cd "$RUNNER_TEMP"
        gh release download ${VERSION:+"$VERSION"} --repo "$REPOSITORY" --pattern "$wheel" --output precedent.whl --clobber
        unzip -qoj precedent.whl '*.data/scripts/*' -d precedent-bin
        chmod +x precedent-bin/*
        echo "$RUNNER_TEMP/precedent-bin" >>"$GITHUB_PATH"
