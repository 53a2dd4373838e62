# docs/contributing.md has the steps for a maintainer.
name: Release
on: workflow_dispatch
permissions: {}
concurrency: release
jobs:
  build:
    runs-on: ubuntu-24.04
    permissions:
      contents: read
    outputs:
      version: ${{ steps.plan.outputs.version }}
      image: ${{ steps.plan.outputs.image }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - id: plan
        run: python3 scripts/release.py plan "$BRANCH" "$IMAGE" >> "$GITHUB_OUTPUT"
        env:
          BRANCH: ${{ github.event.repository.default_branch }}
          IMAGE: ${{ vars.IMAGE_REGISTRY }}/${{ github.repository }}
      - run: scripts/setup
      - name: Check that this release's interface is on record
        run: |
          .venv/bin/python tests/compatibility/interface.py |
            diff "tests/compatibility/samples/$VERSION/interface.txt" -
        env:
          VERSION: ${{ steps.plan.outputs.version }}

  test:
    needs: build
    permissions:
      contents: read
    uses: ./.github/workflows/ci.yml # zizmor: ignore[self-repository] actionlint does not know `$/`.

  image:
    needs: [build, test]
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
      packages: write
    outputs:
      x64: ${{ steps.push.outputs.X64 }}
      arm64: ${{ steps.push.outputs.ARM64 }}
    env:
      IMAGE: ${{ needs.build.outputs.image }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: push
        run: |
          name=$IMAGE:$GITHUB_SHA-$RUNNER_ARCH
          source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY
          docker build --tag "$name" --label "org.opencontainers.image.source=$source" .
          docker login "${IMAGE%%/*}" --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
          docker push "$name"
          pushed=$(docker inspect --format '{{index .RepoDigests 0}}' "$name")
          echo "$RUNNER_ARCH=$pushed" >> "$GITHUB_OUTPUT"
        env:
          TOKEN: ${{ github.token }}

  index:
    needs: [build, image]
    runs-on: ubuntu-24.04
    permissions:
      packages: write
    outputs:
      image: ${{ steps.join.outputs.image }}
    steps:
      - id: join
        run: |
          docker login "${IMAGE%%/*}" --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
          docker buildx imagetools create --tag "$IMAGE:$VERSION" "$X64" "$ARM64"
          digest=$(docker buildx imagetools inspect "$IMAGE:$VERSION" \
            --format '{{json .Manifest.Digest}}')
          echo "image=$IMAGE@${digest//\"/}" >> "$GITHUB_OUTPUT"
        env:
          TOKEN: ${{ github.token }}
          IMAGE: ${{ needs.build.outputs.image }}
          VERSION: ${{ needs.build.outputs.version }}
          X64: ${{ needs.image.outputs.x64 }}
          ARM64: ${{ needs.image.outputs.arm64 }}

  extension:
    needs: index
    runs-on: ubuntu-24.04
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: scripts/build-extension "$PUBLISHER" --image "$IMAGE"
        env:
          PUBLISHER: ${{ vars.AZURE_PUBLISHER }}
          IMAGE: ${{ needs.index.outputs.image }}
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: dist
          path: dist
          if-no-files-found: error

  publish:
    needs: [build, index, extension]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      IMAGE: ${{ needs.index.outputs.image }}
      VERSION: ${{ needs.build.outputs.version }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: dist
          path: dist
      - name: Pull the image as a user would, with no login
        run: test "$(docker run --rm "$IMAGE" --version)" = "closeout $VERSION"
      - name: Tag and release
        run: |
          gh auth setup-git
          commit=$(python3 scripts/release.py tag "$IMAGE")
          gh release create "v$VERSION" dist/*.whl dist/*.vsix --verify-tag --generate-notes \
            --notes "\`uses: $GITHUB_REPOSITORY@$commit # v$VERSION\`"
        env:
          GH_TOKEN: ${{ github.token }}
