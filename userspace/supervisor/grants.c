// SPDX-License-Identifier: GPL-2.0-only
#include "supervisor/grants.h"

#include <event2/event.h>
#include <sys/param.h>

#include "../../kmod/rights.h"
#include "rules/dotfiles.h"
#include "reader/saved_grants.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/text.h"

#define GRANTS_MAX 1024
#define CHANGE_BYTES_MAX 1000

/* Between retries, and between looks at a clock that, unlike the loop's, counts a suspend. */
#define LOOK_MS 5000

struct grant {
	enum pinfold_grant kind;
	char *target;
	uint64_t end; /* on pinfold_clock_ms(); 0 for none */
	bool saved; /* the policy files have it now */
	bool withdrawn;
};

struct pinfold_grants {
	struct pinfold_run *run;
	struct grant *items;
	size_t count;
	struct pinfold_generation base; /* the policy files' rules, without the grants */
	struct event *timer;
	bool paused;
	bool behind; /* the kernel's table has more than it should */
};

static const struct {
	enum pinfold_rule_kind rule;
	enum pinfold_op op;
	unsigned int right;
} kinds[] = {
	[PINFOLD_GRANT_READ] = { PINFOLD_RULE_READ, PINFOLD_OP_READ, PINFOLD_RIGHT_READ },
	[PINFOLD_GRANT_WRITE] = { PINFOLD_RULE_WRITE, PINFOLD_OP_WRITE, PINFOLD_RIGHT_WRITE },
	[PINFOLD_GRANT_SOCKET] = { PINFOLD_RULE_SOCKET, PINFOLD_OP_CONNECT, PINFOLD_RIGHT_CONNECT },
};

static bool names_host(const struct pinfold_hosts *hosts, const struct pinfold_host_rule *rule)
{
	return pinfold_hosts_find(hosts, &rule->host, rule->first_port ?: 443);
}

static int vet_network(const struct pinfold_run *run, const struct pinfold_host_rule *host,
		       struct pinfold_error *err)
{
	const struct pinfold_policy *policy = &run->setup.generation.policy;
	struct pinfold_label_info now;

	if (pinfold_kernel_get(run->kernel, run->label.id, &now, err))
		return -1;
	if (now.state & PINFOLD_STATE_CUT)
		return pinfold_error_set(err, "the label's network was cut");
	if (now.state & PINFOLD_STATE_TAINTED && policy->narrow &&
	    !(host && names_host(&policy->lasting, host)))
		return pinfold_error_set(
			err, "a watched file was read, so only network.after_taint stays open");
	return 0;
}

int pinfold_grants_vet(const struct pinfold_grants *grants, const struct pinfold_grant_spec *grant,
		       struct pinfold_error *err)
{
	const struct pinfold_rulebook *book = &grants->run->setup.generation.book;
	struct pinfold_explanation why;
	enum pinfold_cause cause;

	if (grant->kind == PINFOLD_GRANT_HOST) {
		struct pinfold_hosts one __cleanup(pinfold_hosts_release) = {};
		const char *fault = pinfold_hosts_add(&one, "", grant->target);

		if (fault)
			return pinfold_error_set(err, "bad host '%.300s': %s", grant->target,
						 fault);
		return vet_network(grants->run, one.rules, err);
	}

	if (strlen(grant->target) >= PINFOLD_PATH_MAX)
		return pinfold_error_set(err, "a path has at most %d bytes", PINFOLD_PATH_MAX - 1);
	cause = pinfold_rights_judge(pinfold_rulebook_rights(book, grant->target) |
					     kinds[grant->kind].right,
				     kinds[grant->kind].right);
	if (cause <= PINFOLD_CAUSE_GUARD)
		return grant->kind == PINFOLD_GRANT_SOCKET ? vet_network(grants->run, NULL, err) :
							     0;
	why = pinfold_rulebook_explain(book, kinds[grant->kind].op, cause, grant->target);
	return pinfold_error_set(err, "no grant opens %.500s, because of %s: %s", grant->target,
				 why.rule, why.reason);
}

bool pinfold_grants_cover(const struct pinfold_grants *grants,
			  const struct pinfold_grant_spec *grant)
{
	struct pinfold_hosts one __cleanup(pinfold_hosts_release) = {};
	const struct pinfold_setup *setup = &grants->run->setup;
	unsigned int rights;

	if (grant->kind == PINFOLD_GRANT_HOST)
		return !pinfold_hosts_add(&one, "", grant->target) &&
		       names_host(&setup->generation.policy.hosts, one.rules);
	/* A public folder's rule may not open it, since its entry may be private. */
	rights = pinfold_rights_withhold(pinfold_rulebook_rights(&setup->generation.book,
								 grant->target),
					 pinfold_rulebook_second_rights(&setup->generation.book,
									grant->target));
	return !pinfold_rights_judge(rights, kinds[grant->kind].right);
}

static void add_rule(struct pinfold_generation *next, const struct grant *grant)
{
	char *name __free = pinfold_format("allowed:%s", pinfold_grant_name(grant->kind));
	struct pinfold_rule *rule;

	if (grant->kind == PINFOLD_GRANT_HOST) {
		pinfold_hosts_add(&next->policy.hosts, name, grant->target);
		return;
	}
	rule = pinfold_rulebook_add(&next->book, kinds[grant->kind].rule, name, NULL);
	rule->personal = true;
	pinfold_strv_take(&rule->paths, pinfold_glob_join(grant->target, ""));
}

static void derive(const struct pinfold_grants *grants, const struct pinfold_generation *base,
		   struct pinfold_generation *next)
{
	pinfold_generation_copy_rules(next, base);
	for (size_t i = 0; i < grants->count; i++)
		if (!grants->items[i].withdrawn && !(grants->paused && grants->items[i].end))
			add_rule(next, &grants->items[i]);
	pinfold_dotfiles_exclude(&next->book, &grants->run->setup.context.facts);
}

static void adopt(struct pinfold_run *run, struct pinfold_generation *next)
{
	pinfold_objects_clear(&next->objects);
	pinfold_generation_replace(&run->setup.generation, next);
	pinfold_egress_set_policy(&run->egress, &run->setup.generation.policy);
}

static int send_table(struct pinfold_run *run, struct pinfold_generation *next, const char *change,
		      const char *reason, struct pinfold_error *err)
{
	char *brief __free = pinfold_strndup(change, CHANGE_BYTES_MAX);
	json_auto_t *about = json_pack("{so ss}", "target", pinfold_text_json(brief), "reason",
				       reason);
	struct pinfold_control_policy policy __control_policy = {};

	if (pinfold_generation_compile(next, &run->setup.context, &run->compile, err))
		return -1;
	policy = pinfold_generation_for_loader(next);
	return pinfold_control_update(run->label.name, &policy, about, err);
}

enum outcome {
	DONE,
	REFUSED,
	FLAWED, /* in force, although a later step failed */
};

static enum outcome publish(struct pinfold_grants *grants, struct pinfold_generation *next,
			    const char *change, const char *reason, struct pinfold_error *err)
{
	struct pinfold_run *run = grants->run;
	struct pinfold_label_info before, after;
	enum outcome outcome = DONE;
	struct pinfold_error other;

	if (pinfold_kernel_get(run->kernel, run->label.id, &before, err))
		return REFUSED;
	if (send_table(run, next, change, reason, err)) {
		if (pinfold_kernel_get(run->kernel, run->label.id, &after, &other) ||
		    after.generation == before.generation)
			return REFUSED;
		outcome = FLAWED;
	}
	grants->behind = false;
	adopt(run, next);
	return outcome;
}

/* Forgets the withdrawn grants, and sets the timer for the rest. */
static void sweep(struct pinfold_grants *grants)
{
	uint64_t now = pinfold_clock_ms(), next = grants->behind ? now + LOOK_MS : UINT64_MAX;
	size_t kept = 0;

	for (size_t i = 0; i < grants->count; i++) {
		struct grant grant = grants->items[i];

		if (grant.withdrawn) {
			free(grant.target);
			continue;
		}
		grants->items[kept++] = grant;
		if (grant.end)
			next = MIN(next, grant.end);
	}
	grants->count = kept;
	if (next == UINT64_MAX)
		return;
	next = MIN(MAX(next, now) - now, LOOK_MS);
	event_add(grants->timer, &(struct timeval){ next / 1000, next % 1000 * 1000 });
}

static void add_flag(struct pinfold_buffer *change, const struct grant *grant)
{
	pinfold_buffer_printf(change, "%s--%s %s", change->length ? " " : "",
			      pinfold_grant_name(grant->kind), grant->target);
}

/* For a change that nobody waits for. If the daemon is down, the proxy still follows at once. */
static void impose(struct pinfold_grants *grants, const char *change, const char *reason)
{
	struct pinfold_generation next __generation = {};
	struct pinfold_error err;

	derive(grants, &grants->base, &next);
	if (publish(grants, &next, change, reason, &err) == REFUSED) {
		grants->behind = true;
		adopt(grants->run, &next);
	}
}

static void withdraw_expired(struct pinfold_grants *grants)
{
	struct pinfold_buffer change __buffer = {};
	uint64_t now = pinfold_clock_ms();

	for (struct grant *grant = grants->items; grant < grants->items + grants->count; grant++) {
		grant->withdrawn = grant->end && grant->end <= now;
		if (grant->withdrawn)
			add_flag(&change, grant);
	}
	if (change.length || grants->behind)
		impose(grants, pinfold_buffer_text(&change), "expired");
	sweep(grants);
}

static void on_timer(evutil_socket_t fd __maybe_unused, short what __maybe_unused, void *grants)
{
	withdraw_expired(grants);
}

void pinfold_grants_pause(struct pinfold_grants *grants, bool paused)
{
	struct pinfold_buffer change __buffer = {};

	withdraw_expired(grants);
	grants->paused = paused;
	for (size_t i = 0; i < grants->count; i++)
		if (grants->items[i].end)
			add_flag(&change, &grants->items[i]);
	if (change.length)
		impose(grants, pinfold_buffer_text(&change),
		       paused ? "closed while the run is stopped" : "open again");
}

static char *describe_term(struct pinfold_term term)
{
	if (term.seconds)
		return pinfold_format("allowed for %u s", term.seconds);
	return pinfold_strdup(term.save ? "allowed always" : "allowed for this run");
}

/* A pattern that ended in a slash would leave out what lies beneath. */
static char *without_final_slash(const char *target)
{
	return pinfold_strndup(target, strlen(target) - pinfold_text_ends(target, "/"));
}

static int save(struct pinfold_grants *grants, size_t first, struct pinfold_error *err)
{
	for (struct grant *grant = grants->items + first; grant < grants->items + grants->count;
	     grant++) {
		if (pinfold_saved_add(grants->run->setup.context.saved_policy, grant->kind,
				      grant->target, err))
			return pinfold_error_set(err, "allowed for this run, but not saved: %s",
						 err->text);
		grant->saved = true;
	}
	return 0;
}

int pinfold_grants_add(struct pinfold_grants *grants, const struct pinfold_grant_spec *items,
		       size_t count, struct pinfold_term term, struct pinfold_error *err)
{
	uint64_t end = term.seconds ? pinfold_clock_ms() + term.seconds * 1000ULL : 0;
	struct pinfold_buffer change __buffer = {};
	struct pinfold_generation next __generation = {};
	char *reason __free = describe_term(term);
	size_t first = grants->count;
	enum outcome outcome;

	if (first + count > GRANTS_MAX)
		return pinfold_error_set(err, "a run takes up to %d grants; allow a whole folder",
					 GRANTS_MAX);
	for (size_t i = 0; i < count; i++)
		if (pinfold_grants_vet(grants, &items[i], err))
			return -1;

	for (size_t i = 0; i < count; i++) {
		struct grant *grant = pinfold_append(grants->items, grants->count);

		*grant = (struct grant){ .kind = items[i].kind, .end = end };
		grant->target = strcmp(items[i].target, "/") ?
					without_final_slash(items[i].target) :
					pinfold_strdup("/");
		add_flag(&change, grant);
	}
	derive(grants, &grants->base, &next);
	outcome = publish(grants, &next, pinfold_buffer_text(&change), reason, err);
	if (outcome == REFUSED) {
		for (size_t i = first; i < grants->count; i++)
			grants->items[i].withdrawn = true;
	}
	sweep(grants);
	if (outcome != DONE)
		return -1;
	return term.save ? save(grants, first, err) : 0;
}

int pinfold_grants_reload(struct pinfold_grants *grants, bool reset, struct pinfold_error *err)
{
	struct pinfold_generation base __generation = {}, next __generation = {};
	struct pinfold_run *run = grants->run;
	enum outcome outcome;

	if (pinfold_generation_reread(&base, &run->setup.context, &run->options->setup, err))
		return -1;
	for (size_t i = 0; i < grants->count; i++)
		grants->items[i].withdrawn = reset || grants->items[i].saved;
	derive(grants, &base, &next);
	next.objects = base.objects;
	base.objects = (struct pinfold_objects){};

	outcome = publish(grants, &next, "reload", reset ? "without the live grants" : "", err);
	if (outcome == REFUSED) {
		for (size_t i = 0; i < grants->count; i++)
			grants->items[i].withdrawn = false;
		return -1;
	}
	pinfold_generation_replace(&grants->base, &base);
	sweep(grants);
	return outcome == DONE ? 0 : -1;
}

struct pinfold_grants *pinfold_grants_new(struct pinfold_run *run)
{
	struct pinfold_grants *grants = pinfold_alloc(1, sizeof(*grants));

	grants->run = run;
	grants->timer = pinfold_must(evtimer_new(run->loop, on_timer, grants));
	pinfold_generation_copy_rules(&grants->base, &run->setup.generation);
	return grants;
}

void pinfold_grants_free(struct pinfold_grants *grants)
{
	for (size_t i = 0; i < grants->count; i++)
		free(grants->items[i].target);
	free(grants->items);
	pinfold_generation_release(&grants->base);
	event_free(grants->timer);
	free(grants);
}
