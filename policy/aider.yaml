# SPDX-License-Identifier: GPL-2.0-only
#
# aider loads its file of saved keys into the environment, so a label must not change that file.
version: 1
description: aider, with Anthropic, OpenAI or OpenRouter
lift: [base:aider-login]

files:
  read:
    - name: settings
      reason: aider's settings and login
      paths: [~/.aider, "~/.aider.{conf.yml,model.settings.yml,model.metadata.json}"]
  write:
    - name: folder
      reason: aider's first run makes it
      paths: [~/.aider]
      except: ["~/.aider/*"]
    - name: state
      reason: aider's caches
      paths: ["~/.aider/{caches,analytics.json,installs.json}"]
  protect:
    - name: prices
      reason: aider would empty this cache when it can't fetch the list; inside, it does without
      quiet: true
      paths: [~/.aider/caches/model_prices_and_context_window.json]
  disposable:
    - name: state
      reason: aider's caches are no part of the work
      paths: [~/.aider]
  plain:
    - name: links
      reason: aider outside Pinfold would write through a link there
      paths: ["~/.aider/*"]

network:
  model: [api.anthropic.com, api.openai.com, openrouter.ai]
  quiet: [raw.githubusercontent.com] # a list of prices

credentials:
  - name: anthropic
    env: ANTHROPIC_API_KEY
    optional: true
    hosts: [api.anthropic.com]
    header: [X-Api-Key, Authorization]
    deny: ["* /v1/organizations/**"]
  - {name: openai, env: OPENAI_API_KEY, optional: true, hosts: [api.openai.com], deny: ["* /v1/organization/**"]}
  - {name: openrouter, env: OPENROUTER_API_KEY, optional: true, hosts: [openrouter.ai], deny: ["* /api/v1/**keys/**"]}

env:
  keep: [AIDER_MODEL]
  set:
    AIDER_CHECK_UPDATE: "false"
    AIDER_ANALYTICS: "false"
    LITELLM_LOCAL_MODEL_COST_MAP: "True"
