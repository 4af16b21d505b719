// SPDX-License-Identifier: GPL-2.0-only
#include <sys/stat.h>
#include <sys/xattr.h>

#include "rules/op.h"
#include "trial.h"

long pinfold_file_fingerprint(const char *path)
{
	unsigned long sum = 0;
	struct stat file;

	if (!path || lstat(path, &file))
		return 0;

	const long parts[] = {
		file.st_ino, file.st_mode, file.st_size,  file.st_nlink,
		file.st_uid, file.st_gid,  file.st_mtime, llistxattr(path, NULL, 0)
	};

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		sum = sum * 1000003 + parts[i];
	return sum;
}

static const char *expected_target(const struct suite *suite, const struct trial *trial)
{
	return trial->target ?: suite->files ? trial->path : NULL;
}

static bool changes_a_file(const struct suite *suite, const struct trial *trial)
{
	return suite->files && pinfold_op_is_change(trial->op);
}

static bool is_observed(const struct suite *suite, const struct trial *trial)
{
	return trial->observe || suite->observe || changes_a_file(suite, trial);
}

static long observe(const struct suite *suite, const struct trial *trial)
{
	if (trial->observe || suite->observe)
		return (trial->observe ?: suite->observe)(trial);
	if (!changes_a_file(suite, trial))
		return 0;
	return pinfold_file_fingerprint(expected_target(suite, trial)) ^
	       (unsigned long)pinfold_file_fingerprint(trial->source) << 1;
}

/* Says again what rights.h does, so that a mistake there shows. */
static enum pinfold_verdict expected_verdict(const struct trial *trial, enum pinfold_mode mode)
{
	switch (trial->cause) {
	case PINFOLD_CAUSE_NONE:
		return PINFOLD_VERDICT_ALLOW;
	case PINFOLD_CAUSE_FIXED:
	case PINFOLD_CAUSE_HIDDEN:
	case PINFOLD_CAUSE_INTEGRITY:
	case PINFOLD_CAUSE_CUT:
	case PINFOLD_CAUSE_UNNAMED:
		return PINFOLD_VERDICT_DENY;
	case PINFOLD_CAUSE_MOVE:
	case PINFOLD_CAUSE_IOCTL:
	case PINFOLD_CAUSE_GUARD:
	case PINFOLD_CAUSE_LEAD:
	case PINFOLD_CAUSE_PROTECT:
	case PINFOLD_CAUSE_DENY:
		return mode == PINFOLD_MODE_MONITOR ? PINFOLD_VERDICT_WOULD_DENY :
						      PINFOLD_VERDICT_DENY;
	default:
		return mode == PINFOLD_MODE_ENFORCE ? PINFOLD_VERDICT_DENY :
						      PINFOLD_VERDICT_WOULD_DENY;
	}
}

/* Trials name the files of their world by relative paths. */
static bool names(const char *recorded, const char *expected)
{
	return !expected || !*expected || !strcmp(recorded, expected) ||
	       (!strncmp(recorded, WORLD "/", sizeof(WORLD)) &&
		!strcmp(recorded + sizeof(WORLD), expected));
}

static bool matches(const struct suite *suite, const struct trial *trial, const struct event *event)
{
	const struct pinfold_record *head = &event->head;
	bool moves = head->op == PINFOLD_OP_LINK || head->op == PINFOLD_OP_RENAME;

	return head->op == trial->op && head->cause == trial->cause &&
	       (head->flags & trial->flags) == trial->flags &&
	       (!trial->detail || head->detail == trial->detail) &&
	       names(event->target, expected_target(suite, trial)) &&
	       (!suite->fits || suite->fits(trial, event)) &&
	       (!moves || names(event->source, trial->source));
}

static const char *judge_records(const struct suite *suite, const struct trial *trial,
				 const struct pen *pen, enum pinfold_verdict verdict)
{
	bool found = false;

	for (size_t i = 0; i < pen->count; i++) {
		const struct pinfold_record *head = &pen->events[i].head;

		if (trial->silent && head->op == trial->op)
			return "the operation was recorded";
		if (!trial->error && head->cause && !(head->flags & PINFOLD_RECORD_QUIET))
			return "something was refused";
		found |= head->verdict == verdict && matches(suite, trial, &pen->events[i]);
	}
	return found || !trial->op || trial->silent ? NULL : "the expected record is missing";
}

void pinfold_trial_run(const struct suite *suite, const struct trial *trial)
{
	const struct spec *spec = suite->spec ?: ENFORCING();
	enum pinfold_verdict verdict = expected_verdict(trial, spec->mode);
	int expected = verdict == PINFOLD_VERDICT_WOULD_DENY ? 0 : trial->error;
	uid_t uid = suite->root || trial->root ? 0 : USER;
	const char *fault;
	struct pen pen;
	long before;
	int error;

	pinfold_world_enter(suite->place ?: BENCH);
	if (suite->prepare)
		suite->prepare(trial);
	if (trial->prepare)
		trial->prepare(trial);
	pinfold_pen_open(&pen, spec, suite->label_flags);
	if (suite->amend)
		suite->amend(trial, &pen);
	if (trial->amend)
		trial->amend(trial, &pen);

	before = observe(suite, trial);
	error = error_in(&pen, uid, trial->act(trial));
	pinfold_pen_read(&pen);
	fault = error != expected ? "wrong result" : judge_records(suite, trial, &pen, verdict);
	if (fault) {
		pinfold_pen_print(&pen);
		give_up("%s: got %d, expected %d with op %d, cause %d", fault, error, expected,
			trial->op, trial->cause);
	}
	if (expected) {
		if (observe(suite, trial) != before)
			give_up("it was refused, and still had its effect");
		error = error_in(NULL, uid, trial->act(trial));
		if (error)
			give_up("it fails in no label too, with %d", error);
	}
	if (is_observed(suite, trial))
		wait_until(observe(suite, trial) != before);
	pinfold_pen_close(&pen);
}
