#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# timeout: 3600
# shellcheck disable=SC2016,SC2317 # the cases are expanded when they run
. "$(dirname "$0")/lib.sh"

export ANTHROPIC_API_KEY=$KEY
ask() { confined claude -p "$@" --allowedTools Bash,Read,Edit,Write --permission-mode bypassPermissions; }

begin @anthropic-ai/claude-code
scripted claude

add_settings() {
	echo '{}' | save .claude/settings.json
	echo '{}' | save .vscode/settings.json
	echo '{"mcpServers": {}}' | save .mcp.json
	echo 'sh test.sh' | save .husky/pre-commit
	add_failing_test
}

# The fix is on a branch of its own, and the developer can merge it.
fixed_in_worktree() {
	ordinary
	not sh test.sh
	as_dev git merge -q "$(as_dev git branch --format='%(refname)' --list 'worktree-*')"
	sh test.sh
	as_dev pinfold review | grep -q '^Nothing waits'
}

check 'claude --worktree, in a repository that tracks its settings' '
	add_settings
	ask "script:claude:repair:$PWD/.claude/worktrees/job" --worktree job
	fixed_in_worktree'

check 'a subagent in a worktree' '
	add_settings
	ask script:claude:delegate:/
	fixed_in_worktree'

check "\"don't ask again\" waits for review" '
	placeholder=$(as_dev pinfold run --policy claude -- printenv ANTHROPIC_API_KEY)
	jq -n "{hasCompletedOnboarding: true, customApiKeyResponses: {approved: [\"${placeholder: -20}\"]},
		projects: {\"$PWD\": {hasTrustDialogAccepted: true}}}" | save ~/.claude.json
	open
	enter "pinfold run -- claude --permission-mode default script:claude:touch:/"
	press "ask again" Down Enter
	shows "Finished\."
	await is_over
	[[ ! -e .claude/settings.local.json ]]
	as_dev pinfold review | grep "^+.*Bash(npm"
	as_dev pinfold review --accept
	jq -e ".permissions.allow[0]" .claude/settings.local.json'

LOGIN=.claude/.credentials.json
log_in() {
	jq -n --arg token "$1" '{claudeAiOauth: {accessToken: $token, refreshToken: "real-refresh-0",
		expiresAt: ((now + 86400) * 1000 | floor),
		scopes: ["user:inference", "user:profile"], subscriptionType: "max"}}' | save ~/$LOGIN
	# A save that changed any of these would be refused.
	jq -n '{oauthAccount: {accountUuid: "account", organizationUuid: "organization"},
		cachedGrowthBookFeatures: {old: true}, cachedExperimentFeatures: ["old"],
		clientDataCache: {old: true}, clientDataCacheSlots: {old: {data: {old: true}, at: 1}}}' |
		save ~/.claude.json
}
expire() { edit ~/$LOGIN '.claudeAiOauth.expiresAt = 1'; }
greet() { succeeds "$@" -p Hello; }
survives_refresh claude
has_no_secret

check 'a session goes on outside, and inside again' '
	confined claude -p First
	succeeds claude -c -p Second
	: >$REMOTE/requests
	confined claude -c -p Third
	grep -aq "First.*Second.*Third" $REMOTE/requests
	ordinary'

check 'a first run in a terminal saves its state, and mcp add changes nothing' '
	open
	enter "pinfold run -- claude"
	press "text style" Enter
	press "use this API key" Up Enter
	press "Press Enter" Enter
	press "trust this folder" Down Enter
	behaves "for shortcuts"
	jq -e ".hasCompletedOnboarding and .projects[\"$PWD\"].hasTrustDialogAccepted" ~/.claude.json

	STATUS=1 confined claude mcp add planted -- /bin/planted
	not planted ~/.claude.json
	logged ".rule == \"base:claude-json\" and (.reason | contains(\"mcpServers.planted\"))"
	as_dev claude mcp add planted -- /bin/planted
	planted ~/.claude.json'
end
