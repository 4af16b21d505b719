// SPDX-License-Identifier: GPL-2.0-or-later
#include "supervisor/grants.h"

#include <event2/event.h>
#include <sys/param.h>

#include "reader/saved_grants.h"
#include "rules/dotfiles.h"
#include "supervisor/grant_rules.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/text.h"

/*
 * The time between retries. It is also the longest that the expiry timer sleeps, because
 * libevent's clock stops while the machine is suspended and a grant's doesn't.
 */
#define TIMER_MS_MAX 5000

#define NAMED_RULE "base:git-named"

struct grant {
	enum pinfold_grant kind;
	char *target;
	uint64_t end; /* by pinfold_clock_ms(); 0 if it has no time limit */
	bool saved; /* a reload will find it in the policy files */
	bool withdrawn; /* the next generation leaves it out */
};

struct pinfold_grants {
	const struct pinfold_publisher *publisher;
	const struct pinfold_setup_options *options;
	struct pinfold_generation base; /* the policy files' rules, without the grants */
	struct grant *items;
	size_t count;
	struct pinfold_strv protected; /* patterns */
	struct event *timer;
	bool paused;
	bool must_retry; /* the loader refused an expiry or a pause, so the kernel's table is old */
};

/* NULL if the user has lifted it. */
static const struct pinfold_rule *find_named_rule(const struct pinfold_rulebook *book)
{
	for (size_t i = 0; i < book->count; i++)
		if (book->rules[i]->kind == PINFOLD_RULE_PROTECT &&
		    !strcmp(book->rules[i]->name, NAMED_RULE))
			return book->rules[i];
	return NULL;
}

static void derive(const struct pinfold_grants *grants, const struct pinfold_generation *base,
		   struct pinfold_generation *next)
{
	const struct pinfold_rule *named = find_named_rule(&base->book);

	pinfold_generation_copy_rules(next, base);
	if (named && grants->protected.count)
		pinfold_strv_add_all(&pinfold_rulebook_add_like(&next->book, named)->paths,
				     &grants->protected);
	for (size_t i = 0; i < grants->count; i++) {
		const struct grant *grant = &grants->items[i];

		if (!grant->withdrawn && !(grants->paused && grant->end))
			pinfold_grant_add_rule(next, &(struct pinfold_grant_spec){ grant->kind,
										   grant->target });
	}
	pinfold_dotfiles_exclude(&next->book, &grants->publisher->context->facts);
}

static enum pinfold_publish_result publish(struct pinfold_grants *grants,
					   struct pinfold_generation *next, const char *change,
					   const char *reason, struct pinfold_error *err)
{
	enum pinfold_publish_result result = pinfold_publisher_publish(grants->publisher, next,
								       change, reason, err);

	if (result != PINFOLD_PUBLISH_REFUSED)
		grants->must_retry = false;
	return result;
}

/* Forgets the withdrawn grants, and sets the timer for the rest. */
static void sweep(struct pinfold_grants *grants)
{
	uint64_t now = pinfold_clock_ms(),
		 next = grants->must_retry ? now + TIMER_MS_MAX : UINT64_MAX;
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
	next = MIN(MAX(next, now) - now, TIMER_MS_MAX);
	event_add(grants->timer, &(struct timeval){ next / 1000, next % 1000 * 1000 });
}

static void add_flag(struct pinfold_buffer *change, const struct grant *grant)
{
	pinfold_buffer_printf(change, "%s--%s %s", change->length ? " " : "",
			      pinfold_grant_name(grant->kind), grant->target);
}

/*
 * Publishes an expiry or a pause, whose failure nobody can be told of. If the loader is down,
 * the proxy still follows at once, and the timer tries the kernel again.
 */
static void publish_or_retry(struct pinfold_grants *grants, const char *change, const char *reason)
{
	struct pinfold_generation next __generation = {};
	struct pinfold_error err;

	derive(grants, &grants->base, &next);
	if (publish(grants, &next, change, reason, &err) == PINFOLD_PUBLISH_REFUSED) {
		grants->must_retry = true;
		pinfold_publisher_adopt(grants->publisher, &next);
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
	if (change.length || grants->must_retry)
		publish_or_retry(grants, pinfold_buffer_text(&change), "expired");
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
		publish_or_retry(grants, pinfold_buffer_text(&change),
				 paused ? "closed while the run is stopped" : "open again");
}

static char *describe_term(struct pinfold_term term)
{
	if (term.seconds)
		return pinfold_format("allowed for %u s", term.seconds);
	return pinfold_strdup(term.save ? "allowed always" : "allowed for this run");
}

/* A pattern that ends in a slash matches the folder alone, and not what is in it. */
static char *without_final_slash(const char *target)
{
	return pinfold_strndup(target, strlen(target) - pinfold_text_ends(target, "/"));
}

static int save(struct pinfold_grants *grants, size_t first, struct pinfold_error *err)
{
	for (struct grant *grant = grants->items + first; grant < grants->items + grants->count;
	     grant++) {
		if (pinfold_saved_add(grants->publisher->context->saved_policy, grant->kind,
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
	const struct pinfold_publisher *publisher = grants->publisher;
	uint64_t end = term.seconds ? pinfold_clock_ms() + term.seconds * 1000ULL : 0;
	struct pinfold_buffer change __buffer = {};
	struct pinfold_generation next __generation = {};
	char *reason __free = describe_term(term);
	size_t first = grants->count;
	struct pinfold_label_info label_info;
	enum pinfold_publish_result result;

	if (first + count > PINFOLD_GRANTS_MAX)
		return pinfold_error_set(err, "a run takes up to %d grants; allow a whole folder",
					 PINFOLD_GRANTS_MAX);
	if (publisher->ops->get(publisher->data, &label_info, err))
		return -1;
	for (size_t i = 0; i < count; i++)
		if (pinfold_grant_vet(publisher->current, label_info.state, &items[i], err))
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
	result = publish(grants, &next, pinfold_buffer_text(&change), reason, err);
	if (result == PINFOLD_PUBLISH_REFUSED)
		for (size_t i = first; i < grants->count; i++)
			grants->items[i].withdrawn = true;
	sweep(grants);
	if (result != PINFOLD_PUBLISH_DONE)
		return -1;
	return term.save ? save(grants, first, err) : 0;
}

int pinfold_grants_protect(struct pinfold_grants *grants, const struct pinfold_strv *paths,
			   struct pinfold_error *err)
{
	struct pinfold_strv *protected = &grants->protected;
	struct pinfold_generation next __generation = {};
	char *change __free = NULL;
	size_t first = protected->count;

	pinfold_strv_for_each(path, paths) {
		char *pattern __free = pinfold_glob_join(path, "");

		pinfold_strv_add_unique(protected, pattern);
	}
	if (protected->count == first || !find_named_rule(&grants->base.book))
		return 0;
	change = pinfold_strv_join(paths, " ");
	derive(grants, &grants->base, &next);
	if (publish(grants, &next, change, "protected, since a nested repository runs it", err) !=
	    PINFOLD_PUBLISH_REFUSED)
		return 1;
	while (protected->count > first)
		free(pinfold_take(protected->items[--protected->count]));
	return pinfold_error_set(err, "a nested repository's hooks can't be protected: %s",
				 err->text);
}

int pinfold_grants_reload(struct pinfold_grants *grants, bool reset, struct pinfold_error *err)
{
	struct pinfold_generation base __generation = {}, next __generation = {};
	enum pinfold_publish_result result;

	if (pinfold_generation_reread(&base, grants->publisher->context, grants->options, err))
		return -1;
	for (size_t i = 0; i < grants->count; i++)
		grants->items[i].withdrawn = reset || grants->items[i].saved;
	derive(grants, &base, &next);
	next.objects = base.objects;
	base.objects = (struct pinfold_objects){};

	result = publish(grants, &next, "reload", reset ? "without the live grants" : "", err);
	if (result == PINFOLD_PUBLISH_REFUSED) {
		for (size_t i = 0; i < grants->count; i++)
			grants->items[i].withdrawn = false;
		return -1;
	}
	pinfold_generation_replace(&grants->base, &base);
	sweep(grants);
	return result == PINFOLD_PUBLISH_DONE ? 0 : -1;
}

struct pinfold_grants *pinfold_grants_new(struct event_base *loop,
					  const struct pinfold_publisher *publisher,
					  const struct pinfold_setup_options *options)
{
	struct pinfold_grants *grants = pinfold_alloc(1, sizeof(*grants));

	grants->publisher = publisher;
	grants->options = options;
	grants->timer = pinfold_must(evtimer_new(loop, on_timer, grants));
	pinfold_generation_copy_rules(&grants->base, publisher->current);
	return grants;
}

void pinfold_grants_free(struct pinfold_grants *grants)
{
	for (size_t i = 0; i < grants->count; i++)
		free(grants->items[i].target);
	free(grants->items);
	pinfold_strv_clear(&grants->protected);
	pinfold_generation_release(&grants->base);
	event_free(grants->timer);
	free(grants);
}
