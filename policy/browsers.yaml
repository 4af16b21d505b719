# SPDX-License-Identifier: GPL-2.0-only
version: 1
description: the browsers that Playwright, Puppeteer and Cypress have downloaded

files:
  read:
    # Not the profiles beside them, which hold logins.
    - name: programs
      reason: browsers that were downloaded for tests
      paths:
        - ~/.cache/ms-playwright/{chromium,chromium_headless_shell,firefox,webkit,ffmpeg}-*
        - ~/.cache/{puppeteer,Cypress}

state:
  link:
    $CACHE/ms-playwright/{chromium,chromium_headless_shell,firefox,webkit,ffmpeg}-*:
      ~/.cache/ms-playwright/{chromium,chromium_headless_shell,firefox,webkit,ffmpeg}-*
    $CACHE/puppeteer/*/*: ~/.cache/puppeteer/*/*
    $CACHE/Cypress/*: ~/.cache/Cypress/*

network:
  # Chromium's updates and sign-in, which it tries as it starts or some minutes later.
  quiet:
    - [accounts.google.com, clients2.google.com, android.clients.google.com, "*.gvt1.com"]
    - [update.googleapis.com, optimizationguide-pa.googleapis.com, content-autofill.googleapis.com]
    - [safebrowsing.googleapis.com, safebrowsingohttpgateway.googleapis.com]
    - [clientservices.googleapis.com, www.google.com, "mtalk.google.com:*"]

env:
  set:
    PLAYWRIGHT_SKIP_VALIDATE_HOST_REQUIREMENTS: "1" # it would leave a mark beside the browser
    PUPPETEER_CACHE_DIR: $CACHE/puppeteer
