name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    container:
      image: debian:12
      # The tests trace processes, and make namespaces of their own.
      options: --privileged --init
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends git ca-certificates
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: {distribution: temurin, java-version: 21}
      - run: git config --global --add safe.directory "$PWD" && JAVA_HOME_21=$JAVA_HOME .ci/run
      - uses: actions/upload-artifact@v4
        with: {name: packages, path: build/packages}
