// SPDX-License-Identifier: GPL-2.0-or-later
#include "supervisor/keeping.h"

#include <event2/event.h>
#include <sys/param.h>

#include "held/repositories.h"
#include "supervisor/nested.h"
#include "survey/private_folders.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "versions/store.h"

/*
 * No event tells of the end of a call, or of a file's close. An edit from outside is taken for the
 * label's until that is seen, so look soon after each question, and then less and less often.
 */
#define FIRST_LOOK_US 2000
#define LAST_LOOK_US 500000
#define BURST_PATIENCE_MS 30000
#define HELD_UP_US 8000
#define HOLDS_US 32000 /* programs outside can't read a file until its hold is settled */

struct pinfold_keeping {
	struct pinfold_keeping_config config;
	char *store;
	struct pinfold_keeper *keeper;
	struct pinfold_held_rules rules;
	struct pinfold_holds *holds;
	struct pinfold_nested nested;
	struct event *timer;
	long pause_us;
};

static struct pinfold_scope read_scope(void *data, uint64_t *store_bytes)
{
	struct pinfold_keeping *keeping = data;
	const struct pinfold_generation *generation = keeping->config.generation;

	*store_bytes = generation->policy.versions_limit ?: PINFOLD_STORE_BYTES;
	return (struct pinfold_scope){ &generation->dfa, &generation->book };
}

static void look_in(struct pinfold_keeping *keeping, long pause_us)
{
	keeping->pause_us = pause_us;
	evtimer_add(keeping->timer, &(struct timeval){ .tv_usec = pause_us });
}

void pinfold_keeping_wake(struct pinfold_keeping *keeping)
{
	if (keeping->pause_us != FIRST_LOOK_US || !evtimer_pending(keeping->timer, NULL))
		look_in(keeping, FIRST_LOOK_US);
}

static void send_answer(void *data, uint64_t question, const struct pinfold_answer *answer)
{
	struct pinfold_keeping *keeping = data;
	struct pinfold_error ignored; /* the waiter may have been killed */

	pinfold_kernel_reply(keeping->config.kernel, keeping->config.label->id, question, answer,
			     &ignored);
	pinfold_keeping_wake(keeping);
}

static int writers(void *data, int fd)
{
	const struct pinfold_keeping *keeping = data;
	struct pinfold_error err;

	if (!pinfold_kernel_writers(keeping->config.kernel, keeping->config.label->id, fd, &err))
		return 0;
	return err.code ?: EIO;
}

static const char *file_system(void *data, int fd)
{
	const struct pinfold_keeping *keeping = data;

	return pinfold_anchors_file_system(keeping->config.context->anchors, fd);
}

static int admit(void *data, const struct pinfold_kept_call *call, struct pinfold_error *why)
{
	struct pinfold_keeping *keeping = data;

	return pinfold_nested_examine(&keeping->nested, call, why) ?:
		       pinfold_holds_admit(keeping->holds, call, why);
}

static bool admits_all(void *data, const char *folder)
{
	const struct pinfold_keeping *keeping = data;

	return pinfold_nested_has_examined(&keeping->nested, folder) &&
	       !pinfold_held_may_be_git_folder(&keeping->rules, folder);
}

static void on_question(void *data, const struct pinfold_event *question)
{
	struct pinfold_keeping *keeping = data;

	pinfold_keeper_ask(keeping->keeper, question);
	pinfold_keeping_wake(keeping);
}

static void on_unfinished(void *keeper, const struct pinfold_unfinished *unfinished)
{
	pinfold_keeper_update(keeper, unfinished->ids, unfinished->count);
}

void pinfold_keeping_serve(struct pinfold_keeping *keeping)
{
	enum pinfold_keeper_work work;
	long longest;
	bool holds_due;

	pinfold_questions_poll(keeping->config.questions);
	holds_due = pinfold_holds_settle(keeping->holds, false);
	work = pinfold_keeper_tick(keeping->keeper);
	longest = work == PINFOLD_KEEPER_HOLDS_UP ? HELD_UP_US :
		  holds_due			  ? HOLDS_US :
						    LAST_LOOK_US;
	if ((holds_due || work != PINFOLD_KEEPER_IDLE) && !evtimer_pending(keeping->timer, NULL))
		look_in(keeping, MIN(2 * keeping->pause_us, longest));
}

/* A burst ends within its second, or sooner when the loader has killed what the command left. */
void pinfold_keeping_await_burst(struct pinfold_keeping *keeping)
{
	uint64_t deadline = pinfold_clock_ms() + BURST_PATIENCE_MS;

	while (pinfold_keeper_refuse_bursts(keeping->keeper) && pinfold_clock_ms() < deadline) {
		usleep(FIRST_LOOK_US);
		pinfold_questions_drain(keeping->config.questions);
	}
}

static void on_timer(evutil_socket_t fd __maybe_unused, short what __maybe_unused, void *keeping)
{
	pinfold_keeping_serve(keeping);
}

static void start_holds(struct pinfold_keeping *keeping)
{
	const struct pinfold_keeping_config *config = &keeping->config;
	struct timespec now;

	clock_gettime(CLOCK_REALTIME_COARSE, &now);
	keeping->rules = (struct pinfold_held_rules){
		.policy = &config->generation->policy,
		.book = &config->generation->book,
		.dfa = &config->generation->dfa,
		.facts = &config->context->facts,
		.launched = pinfold_time_of(now),
	};
	keeping->nested = (struct pinfold_nested){
		.rules = &keeping->rules,
		.grants = config->grants,
		.root = pinfold_anchors_root(config->context->anchors),
	};
	keeping->holds = pinfold_holds_new(&(struct pinfold_holds_config){
		.rules = keeping->rules,
		.holder = { config->kernel, config->label->id },
		.label_name = config->label->name,
		.versions = keeping->store,
		.keeper = keeping->keeper,
		.files = { writers, file_system, keeping },
	});
}

struct pinfold_keeping *pinfold_keeping_start(const struct pinfold_keeping_config *config)
{
	struct pinfold_keeping *keeping = pinfold_alloc(1, sizeof(*keeping));
	const struct pinfold_facts *facts = &config->context->facts;

	keeping->config = *config;
	keeping->pause_us = FIRST_LOOK_US;
	keeping->store = pinfold_private_store(facts,
					       pinfold_anchors_root(config->context->anchors));
	keeping->keeper = pinfold_keeper_new(&(struct pinfold_keeper_config){
		.store = keeping->store,
		.label_name = config->label->name,
		.workspace = pinfold_facts_get(facts, PINFOLD_FACT_WORKSPACE),
		.command = config->command,
		.scope = read_scope,
		.answer = send_answer,
		.admit = admit,
		.admits_all = admits_all,
		.files = { writers, file_system, keeping },
		.data = keeping,
	});
	start_holds(keeping);
	keeping->timer = pinfold_must(evtimer_new(config->loop, on_timer, keeping));
	pinfold_questions_route(config->questions, PINFOLD_CAUSE_UNKEPT, on_question, keeping);
	pinfold_questions_follow(config->questions, on_unfinished, keeping->keeper);
	return keeping;
}

void pinfold_keeping_free(struct pinfold_keeping *keeping)
{
	event_free(keeping->timer);
	pinfold_holds_free(keeping->holds);
	pinfold_nested_clear(&keeping->nested);
	pinfold_keeper_free(keeping->keeper);
	free(keeping->store);
	free(keeping);
}

struct pinfold_keeper *pinfold_keeping_keeper(const struct pinfold_keeping *keeping)
{
	return keeping->keeper;
}

struct pinfold_holds *pinfold_keeping_holds(const struct pinfold_keeping *keeping)
{
	return keeping->holds;
}

const struct pinfold_held_rules *pinfold_keeping_rules(const struct pinfold_keeping *keeping)
{
	return &keeping->rules;
}
