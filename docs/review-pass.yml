# Answers a pull request's review in one commit. See review-passes.md.
name: Review pass

on:
  workflow_dispatch:
    inputs:
      pr:
        description: The pull request's number
        type: number
        required: true

permissions: {}

concurrency:
  group: review-pass-${{ inputs.pr }}

env:
  PR: ${{ inputs.pr }}
  GIT_FIX_URL: ${{ vars.GIT_FIX_URL }}

jobs:
  # Runs the pull request's code, reviewers' suggestions and the fixer, so it may only read.
  fix:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    permissions:
      contents: read
      pull-requests: read
    outputs:
      exported: ${{ steps.pass.outputs.exported }}
    steps:
      - name: Refuse a fork, which this token cannot push to
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          fork=$(gh pr view "$PR" --repo "$GITHUB_REPOSITORY" --json isCrossRepository --jq .isCrossRepository)
          test "$fork" = false
      # Before the checkout, whose cargo configuration must not affect the build.
      - name: Install git fix
        run: cargo install --locked --git "$GIT_FIX_URL"
      - uses: actions/checkout@v4
        with:
          ref: refs/pull/${{ inputs.pr }}/head
          fetch-depth: 0
          persist-credentials: false
      # Install the fixer, and what the gates in .git-fix.yaml need, here.
      - name: Answer the review
        id: pass
        env:
          GH_TOKEN: ${{ github.token }}
          FIXER: ${{ vars.GIT_FIX_FIXER }}
        run: |
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          git switch -c review-pass
          # A blocked pass exits with 1, and is still worth posting.
          git fix pass run --pr "$PR" ${FIXER:+--fixer "$FIXER"} --json > "$RUNNER_TEMP/run.json" || test $? -eq 1
          if [ "$(jq -r .error.code "$RUNNER_TEMP/run.json")" != no-threads ]; then
            git fix pass export "$RUNNER_TEMP/pass.json"
            echo exported=true >> "$GITHUB_OUTPUT"
          fi
      - if: steps.pass.outputs.exported == 'true'
        uses: actions/upload-artifact@v4
        with:
          name: pass
          path: ${{ runner.temp }}/pass.json
          retention-days: 1

  # May write, so it runs nothing from the pull request and trusts nothing in the artifact.
  finish:
    needs: fix
    if: needs.fix.outputs.exported == 'true'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: write
      pull-requests: write
    steps:
      - name: Install git fix
        run: cargo install --locked --git "$GIT_FIX_URL"
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0
      - uses: actions/download-artifact@v4
        with:
          name: pass
          path: ${{ runner.temp }}/pass
      - name: Verify, push and reply
        env:
          GH_TOKEN: ${{ github.token }}
        run: git fix pass finish --import "$RUNNER_TEMP/pass/pass.json" --pr "$PR" --push
