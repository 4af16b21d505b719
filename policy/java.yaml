# SPDX-License-Identifier: GPL-2.0-only
#
# Java takes its home from a property, so it gets a private one. No repository is named here:
# `pinfold init` takes yours from Maven and Gradle, and saves your settings without their secrets.
version: 1
description: Maven and Gradle

files:
  read:
    - name: caches
      reason: what Maven, Gradle and their wrappers have downloaded outside
      paths: ["~/.m2/{repository,wrapper}", "~/.gradle/{caches/modules-2,wrapper/dists,jdks}"]
    - name: versions
      reason: versions of Java and its tools that a manager installed
      paths: [~/.sdkman/candidates, ~/.jdks, ~/.m2/toolchains.xml]

state:
  link:
    $CACHE/java/.m2/toolchains.xml: ~/.m2/toolchains.xml
    $CACHE/java/.m2/wrapper/dists/*/*: ~/.m2/wrapper/dists/*/*
    # Not the lock beside them.
    $CACHE/gradle/wrapper/dists/*/*/{*[0-9],*.ok}: ~/.gradle/wrapper/dists/*/*/{*[0-9],*.ok}
    $CACHE/gradle/outside/modules-2: ~/.gradle/caches/modules-2

env:
  keep: [MAVEN_HOME, MAVEN_OPTS, GRADLE_OPTS]
  set:
    MAVEN_USER_HOME: $CACHE/java/.m2
    GRADLE_RO_DEP_CACHE: $CACHE/gradle/outside
    # The run adds its proxy. Another run's daemon is out of reach.
    JAVA_TOOL_OPTIONS: >-
      -Duser.home="$CACHE/java" -Djava.io.tmpdir="$TMPDIR"
      -Dmaven.repo.local.tail="$HOME/.m2/repository"
      -Daether.connector.http.useSystemProperties=true
      -Daether.transport.apache.useSystemProperties=true
      -Dorg.gradle.daemon.registry.base="$TMPDIR/gradle"
