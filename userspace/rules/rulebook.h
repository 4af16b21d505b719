/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A rulebook is a list of named rules about paths. The kernel's table holds only rights, so
 * userspace uses the rulebook to find the rule and the reason behind a verdict.
 */
#ifndef PINFOLD_RULES_RULEBOOK_H
#define PINFOLD_RULES_RULEBOOK_H

#include <jansson.h>
#include <stdbool.h>
#include <uapi/pinfold.h>

#include "rules/glob.h"
#include "util/error.h"
#include "util/strv.h"

enum pinfold_rule_kind {
	PINFOLD_RULE_READ,
	PINFOLD_RULE_WRITE,
	PINFOLD_RULE_SOCKET,
	PINFOLD_RULE_EXEC_ALLOW,
	PINFOLD_RULE_LIBRARY, /* may be mapped as code under a closed list of programs */
	PINFOLD_RULE_QUIET, /* stays closed, and its denials are quiet */
	PINFOLD_RULE_DISPOSABLE, /* no earlier versions are kept */
	PINFOLD_RULE_HOLD, /* a change to a protected name there is held, and not denied */
	/* The rest are restrictions, and match in any letter case unless they say otherwise. */
	PINFOLD_RULE_FLAG, /* a change is listed for review */
	PINFOLD_RULE_PLAIN, /* no symbolic links, special files or outside hard links */
	PINFOLD_RULE_WATCH,
	PINFOLD_RULE_GUARD,
	PINFOLD_RULE_PROTECT, /* grants nothing by itself */
	PINFOLD_RULE_DENY,
	PINFOLD_RULE_EXEC_DENY,
	PINFOLD_RULE_FIXED,
	PINFOLD_RULE_HIDDEN,
	PINFOLD_RULE_KINDS
};

enum pinfold_guard_format {
	PINFOLD_GUARD_NONE,
	PINFOLD_GUARD_GIT_CONFIG,
	PINFOLD_GUARD_GIT_REBASE, /* the list of steps of a rebase, which may run no command */
	PINFOLD_GUARD_GIT_STATE, /* the other files that steer git, each known by its name */
	PINFOLD_GUARD_JSON,
	PINFOLD_GUARD_FORMATS
};

struct pinfold_rule {
	char *name; /* "base:shell-startup" */
	char *reason; /* never NULL */
	char *origin; /* "file:line:column", or NULL */
	enum pinfold_rule_kind kind;
	bool quiet;
	bool files_only;
	bool folders_only; /* the folder itself: resolving ends each path with a slash */
	bool folded; /* made by pinfold_rule_fold(): only exceptions keep their case */
	bool exact_case; /* of GUARD or PROTECT; but see pinfold_rule_fold() */
	bool movable; /* of PROTECT: a match's ancestors may be renamed, or be links */
	bool never_held; /* of PLAIN, GUARD or PROTECT */
	bool public; /* of WRITE: leaves out private entries that the label didn't make */
	bool floor; /* from the administrator's policies, so users can't lift it */
	bool personal; /* from neither a shipped preset nor the floor */
	bool readable; /* of PROTECT: resolving adds a READ rule for the paths that do not float */
	struct pinfold_strv paths;
	struct pinfold_strv except; /* paths to which the rule doesn't apply */
	struct pinfold_strv skip; /* folders in which it doesn't look for a match */

	/*
	 * Guards. A key path is keys joined by dots, where "*" is any one key.
	 * In @mutable, which beats @locked, the key "$WORKSPACE" is the workspace's path,
	 * and "$SECRET" is any key whose new value is the end of one of the run's secrets.
	 */
	enum pinfold_guard_format format;
	struct pinfold_strv locked; /* "frozen" in a policy */
	struct pinfold_strv mutable;

	struct pinfold_strv programs; /* of HOLD: it applies only to these, unless it is empty */
};

/* The rights that keep a name from being changed. */
#define PINFOLD_RIGHTS_KEPT (PINFOLD_RIGHT_GUARD | PINFOLD_RIGHT_PROTECT | PINFOLD_RIGHT_DENY | PINFOLD_RIGHT_FIXED | PINFOLD_RIGHT_HIDDEN)

/* Starts out zeroed. A rule keeps its address when others are added. */
struct pinfold_rulebook {
	struct pinfold_rule **rules;
	size_t count;
};

/* Borrows its strings from the rulebook, or is static. */
struct pinfold_explanation {
	const char *rule;
	const char *reason;
	bool quiet;
};

/* "read", "exec.deny" and so on; "git-config" and so on. */
const char *pinfold_rule_kind_name(enum pinfold_rule_kind kind);
const char *pinfold_guard_format_name(enum pinfold_guard_format format);

/* The PINFOLD_RIGHT_* bits that a rule gives to what it matches. */
unsigned int pinfold_rule_rights(const struct pinfold_rule *rule);

/*
 * The bits that it gives in the second match, which the kernel makes for names in a public
 * folder such as /tmp. See PINFOLD_SECOND_PREFIX.
 */
unsigned int pinfold_rule_second_rights(const struct pinfold_rule *rule);

/* The bits that it gives after PINFOLD_KEEP_PREFIX. */
unsigned int pinfold_rule_keep_rights(const struct pinfold_rule *rule);

/*
 * Whether what it opens is kept for undo. A public folder is shared with other programs, so it
 * isn't.
 */
static inline bool pinfold_rule_is_kept(const struct pinfold_rule *rule)
{
	return rule->kind == PINFOLD_RULE_WRITE && !rule->public;
}

/* The bits that a rule with @rights gives to the ancestors of its matches. */
unsigned int pinfold_rights_of_lead(unsigned int rights);

/* Adds every bit that makes no difference to a verdict once @rights are set. */
unsigned int pinfold_rights_saturate(unsigned int rights);

/* Returns the canonical form of @rights. Sets that give the same verdicts have the same form. */
unsigned int pinfold_rights_normalise(unsigned int rights);

/* The PINFOLD_GLOB_* flags with which its paths are matched. */
unsigned int pinfold_rule_flags(const struct pinfold_rule *rule);

/*
 * In a case-insensitive folder, "head" opens HEAD. So a rule in exact case also gives
 * PINFOLD_RIGHT_CASELESS to the other spellings. This makes @folded, a rule that matches them
 * and borrows its strings from @rule. Returns false if @rule needs none.
 */
bool pinfold_rule_fold(const struct pinfold_rule *rule, struct pinfold_rule *folded);

static inline bool pinfold_rule_restricts(const struct pinfold_rule *rule)
{
	return rule->kind >= PINFOLD_RULE_FLAG;
}

/* Whatever narrows access matches in any letter case. That includes a grant's exceptions. */
static inline unsigned int pinfold_rule_except_flags(const struct pinfold_rule *rule)
{
	if (rule->exact_case)
		return PINFOLD_GLOB_FOLD | PINFOLD_GLOB_EXACT_NAME;
	return pinfold_rule_restricts(rule) ? 0 : PINFOLD_GLOB_FOLD;
}

/* Whether @path, with no final slash, is an ancestor of a name that @rule keeps from change. */
bool pinfold_rule_leads(const struct pinfold_rule *rule, const char *path);
bool pinfold_rule_matches(const struct pinfold_rule *rule, const char *path);
void pinfold_rule_free(struct pinfold_rule *rule);

/* Adds a rule with no paths yet. A NULL @reason is the usual one for @kind. */
struct pinfold_rule *pinfold_rulebook_add(struct pinfold_rulebook *book,
					  enum pinfold_rule_kind kind, const char *name,
					  const char *reason);

/* Adds a copy of @model without its paths, except and skip. */
struct pinfold_rule *pinfold_rulebook_add_like(struct pinfold_rulebook *book,
					       const struct pinfold_rule *model);

/* Adds a full copy of @model. */
struct pinfold_rule *pinfold_rulebook_add_copy(struct pinfold_rulebook *book,
					       const struct pinfold_rule *model);

/* Returns a new rulebook with copies of the rules of @kind. */
struct pinfold_rulebook pinfold_rulebook_select(const struct pinfold_rulebook *book,
						enum pinfold_rule_kind kind);

void pinfold_rulebook_release(struct pinfold_rulebook *book);

/* The first rule of @kind that matches. Here and below, a folder's path ends in a slash. */
const struct pinfold_rule *pinfold_rulebook_find(const struct pinfold_rulebook *book,
						 enum pinfold_rule_kind kind, const char *path);

/* The rights that the compiled table would give to @path, worked out from the rules. */
unsigned int pinfold_rulebook_rights(const struct pinfold_rulebook *book, const char *path);

/* The same for the second match. The table has them only where PUBLIC is among them. */
unsigned int pinfold_rulebook_second_rights(const struct pinfold_rulebook *book, const char *path);

/*
 * Names the rule behind a refusal. Always has an answer: @book and @path may be
 * NULL, and causes that no policy rule brings about have fixed names.
 */
struct pinfold_explanation pinfold_rulebook_explain(const struct pinfold_rulebook *book,
						    enum pinfold_op op, enum pinfold_cause cause,
						    const char *path);

/* Bytes that aren't UTF-8 survive the round trip. Reading trusts nothing in @json. */
json_t *pinfold_rulebook_to_json(const struct pinfold_rulebook *book);
int pinfold_rulebook_from_json(struct pinfold_rulebook *book, const json_t *json,
			       struct pinfold_error *err);

#endif
