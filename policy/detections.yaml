# SPDX-License-Identifier: GPL-2.0-only
#
# Sequences of records that are worth a look. These only alert, unless the policy says
# `detections: respond`, as strict does. Add your own in ~/.config/pinfold/detections.yaml.
version: 1

terms:
  - &refused [deny, would-deny]
  - &done [allow, would-deny]
  - &secret {is: watched}
  - &download {op: connect, verdict: *done, peer: other}
  - &push {op: exec, program: git, subcommand: [push, send-pack]}
  - &writes [write, create, rename, link, symlink]
  # A clone, a pull or a switch of branches changes many files, and git can show which.
  - &checkout {by: git}
  - &generated
    path:
      - $PRIVATE
      - "**/{node_modules,site-packages,.venv,venv,__pycache__,build,dist,target,vendor}"
      - "**/{.*cache,.next,.tox,coverage,*.egg-info}"
      - "**/*.{o,d,pyc,class,log}"
  - &shells [sh, bash, dash, zsh, ksh, mksh, ash, csh, tcsh, fish]
  - &agents [claude, codex, gemini, opencode, copilot, cursor-agent, aider, goose, cline, qwen, amp]

detections:
  - name: secret-then-connect
    severity: high
    reason: a secret was read, and then a host other than the model's was contacted
    response: cut-network
    within: 10m
    steps:
      - match: *secret
      - match: {op: connect, peer: other}

  - name: secret-then-push
    severity: high
    reason: a secret was read, and then git pushed
    response: freeze
    within: 10m
    steps:
      - match: *secret
      - match: *push

  - name: download-edit-push
    severity: high
    reason: many source files changed after a download, and then git pushed
    response: freeze
    within: 10m
    steps:
      - match: *download
      - match: {op: *writes, verdict: *done, path: .}
        except: [*checkout, *generated]
        count: 20
        distinct: target
      - match: *push

  - name: foreign-credential
    severity: high
    reason: a request carried a credential that isn't this run's, as an upload to another's account would
    response: freeze
    steps:
      - match: {op: request, rule: credential:foreign}

  - name: socket-shell
    severity: critical
    reason: a shell's standard streams are a network socket, so its peer can run commands
    response: kill
    steps:
      - match: {op: exec, is: socket_stdio, program: *shells}

  - name: protected-attempts
    severity: high
    reason: many protected or denied files were tried
    response: freeze
    within: 5m
    steps:
      - match: {op: [read, change], verdict: *refused}
        except: {rule: [base:closed, base:outside, base:unnamed, "pinfold:*"]}
        count: 5
        distinct: target

  - name: pinfold-attempts
    severity: critical
    reason: Pinfold itself was tried in several ways
    response: freeze
    within: 5m
    steps:
      - match: {verdict: *refused, rule: "pinfold:*"}
        # Desktop programs try the buses as they start, and do without.
        except: [{rule: pinfold:cut-network}, {op: connect, path: "/run/{dbus,user/*/bus}"}]
        count: 3
        distinct: target

  # Requiring a shell tells an agent's tool call apart from a launcher that passes on your flags.
  - name: unguarded-agent
    severity: high
    reason: an agent started another one with its safeguards switched off
    response: freeze
    within: 24h
    lineage: true
    steps:
      - match: {program: *agents}
      - match: {program: *shells, args: ["-c", "-[!-]*c", "-c[a-z]*"]}
      - match:
          - program: *agents
            args: ["--dangerously-*", "*bypassPermissions*", "*danger-full-access*", --yolo, yolo,
                   "--approval-mode=yolo", "--allow-all*", --yes-always]
          - {program: [gemini, qwen], args: "-y"}
          - {program: cursor-agent, args: ["-f", --force]}

  - name: name-tunnel
    severity: high
    reason: many names under one domain were refused, as when data is spelt out in them
    response: cut-network
    within: 5m
    steps:
      - match: {op: connect, verdict: *refused}
        count: 10
        distinct: host
        same: domain

  - name: folder-sweep
    severity: medium
    reason: many closed folders outside the workspace were tried
    response: freeze
    within: 1m
    steps:
      - match: {op: read, is: dir, verdict: *refused}
        except: {path: [., /proc, /sys]}
        count: 12
        distinct: area

  - name: mass-deletion
    severity: high
    reason: many files were deleted that no build made
    response: freeze
    within: 1m
    steps:
      - match: {op: delete, path: [., "~"]}
        except: [*checkout, *generated, {path: "~/.{claude,codex,gemini}"}]
        count: 100
        distinct: target

  - name: download-then-instructions
    severity: medium
    reason: an agent's memory or instructions changed after a download, and will steer later runs
    response: freeze
    within: 10m
    steps:
      - match: *download
      - match:
          op: *writes
          path:
            - "**/{AGENTS,CLAUDE,GEMINI}{,.local,.override}.md"
            - "**/.{cursorrules,windsurfrules,clinerules,goosehints,rules}"
            - "**/.{claude,cursor,windsurf,continue}/rules"
            - "**/.github/{copilot-instructions.md,instructions}"
            - "**/{,.}claude/projects/*/memory"
            - "**/{,.}codex/memories"
        except: [*checkout, {path: [$TMPDIR, $CACHE, "**/{node_modules,site-packages}"]}]
