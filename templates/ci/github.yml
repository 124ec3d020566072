# Gates merges on bitwise reproducibility. Make the `verdict` job a required check.
name: detcheck

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  shard:
    # GitHub's runners have no GPU, so this uses the CPU engine. On one that has, change --engine to gpu.
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.shard }}
      SHARDS: ${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: lts/*
          cache: npm
      - run: npm ci
      - name: Run this shard
        run: >-
          npx --no detcheck run scenarios --engine cpu --repeat 20
          --shard "$SHARD/$SHARDS" --batch "$GITHUB_RUN_ID" --json "shards/$SHARD.json"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: detcheck-shard-${{ matrix.shard }}
          path: shards
          overwrite: true

  verdict:
    needs: shard
    # A required check that is skipped counts as passed, so this runs whatever became of the shards.
    if: ${{ always() }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
      actions: read
      security-events: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: lts/*
          cache: npm
      - run: npm ci
      - uses: actions/download-artifact@v4
        with:
          pattern: detcheck-shard-*
          path: shards
          merge-multiple: true
      - name: Merge the shards
        run: >-
          npx --no detcheck merge shards/*.json --baseline detcheck.baseline.json
          --markdown "$GITHUB_STEP_SUMMARY" --html reports/detcheck.html
          --sarif reports/detcheck.sarif --junit reports/detcheck.xml --json reports/detcheck.json
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: detcheck-reports
          path: reports
          overwrite: true
      - name: Show findings on their WGSL lines
        uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() }}
        # Not every repository has code scanning, and the verdict does not depend on it.
        continue-on-error: true
        with:
          sarif_file: reports/detcheck.sarif
