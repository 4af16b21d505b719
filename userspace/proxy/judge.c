// SPDX-License-Identifier: GPL-2.0-or-later
#include "proxy/judge.h"

#include "proxy/proxy.h"
#include "proxy/socket_owner.h"
#include "util/alloc.h"
#include "util/text.h"

/* An attempt's state holds the generation of the policy that last judged it, and two flags. */
#define STATE_GENERATION UINT32_MAX
/* No rule matched. If it was let through anyway, removing a rule doesn't end it. */
#define STATE_NO_RULE (1ULL << 32)
/* A taint doesn't close its host, or has been recorded for it already. */
#define STATE_IGNORES_TAINT (1ULL << 33)

struct pinfold_waiting_attempt {
	uint64_t id;
	struct pinfold_proxy_attempt *attempt;
};

static enum pinfold_verdict refusal(void *owner)
{
	const struct pinfold_judge *judge = owner;

	return judge->policy->mode == PINFOLD_MODE_ENFORCE ? PINFOLD_VERDICT_DENY :
							     PINFOLD_VERDICT_WOULD_DENY;
}

static struct pinfold_ruling refuse(struct pinfold_judge *judge,
				    const struct pinfold_proxy_attempt *attempt,
				    enum pinfold_cause cause)
{
	struct pinfold_explanation why = pinfold_rulebook_explain(NULL, PINFOLD_OP_CONNECT, cause,
								  NULL);

	return (struct pinfold_ruling){ refusal(judge), why.rule, why.reason,
					cause == PINFOLD_CAUSE_CLOSED ? attempt->target.text :
									NULL };
}

static struct pinfold_ruling apply_rules(struct pinfold_judge *judge,
					 struct pinfold_proxy_attempt *attempt)
{
	const struct pinfold_policy *policy = judge->policy;
	const struct pinfold_target *target = &attempt->target;
	const struct pinfold_host_rule *rule = pinfold_hosts_find(&policy->hosts, &target->host,
								  target->port);

	attempt->state = judge->generation | (rule ? 0 : STATE_NO_RULE);
	if (!policy->narrow ||
	    (rule && pinfold_policy_outlasts_taint(policy, &target->host, target->port)))
		attempt->state |= STATE_IGNORES_TAINT;
	if (!rule)
		return refuse(judge, attempt, PINFOLD_CAUSE_CLOSED);
	return (struct pinfold_ruling){ .verdict = PINFOLD_VERDICT_ALLOW, .rule = rule->name };
}

static bool is_tainted(struct pinfold_judge *judge)
{
	struct pinfold_label_info now;
	struct pinfold_error err;

	/* A taint is never lifted. If the kernel doesn't answer, assume that there is one. */
	if (judge->tainted || pinfold_kernel_get(judge->kernel, judge->label_id, &now, &err))
		return true;
	judge->tainted = now.state & PINFOLD_STATE_TAINTED;
	return judge->tainted;
}

static bool is_quiet(const struct pinfold_judge *judge, const struct pinfold_proxy_attempt *attempt)
{
	return attempt->state & STATE_NO_RULE &&
	       pinfold_hosts_find(&judge->policy->quiet_hosts, &attempt->target.host,
				  attempt->target.port);
}

static void ask(struct pinfold_judge *judge, struct pinfold_proxy_attempt *attempt)
{
	char *exe __free = NULL;
	pid_t pid = pinfold_socket_owner_find(judge->cgroup, attempt->client.inode, &exe);
	const struct pinfold_proxy_question question = { ++judge->last_id, attempt->target.text,
							 pid, exe };

	*pinfold_append(judge->waiting, judge->waiting_count) =
		(struct pinfold_waiting_attempt){ question.id, attempt };
	judge->ask(judge->asker, &question);
}

static void decide(void *owner, struct pinfold_proxy_attempt *attempt)
{
	struct pinfold_judge *judge = owner;
	struct pinfold_ruling ruling = apply_rules(judge, attempt);

	if (ruling.verdict == PINFOLD_VERDICT_DENY && judge->ask && !is_quiet(judge, attempt) &&
	    (attempt->state & STATE_IGNORES_TAINT || !is_tainted(judge)))
		ask(judge, attempt);
	else
		pinfold_proxy_answer(attempt, &ruling);
}

static struct pinfold_proxy_attempt *take_waiting(struct pinfold_judge *judge, uint64_t id)
{
	for (size_t i = 0; i < judge->waiting_count; i++) {
		struct pinfold_waiting_attempt found = judge->waiting[i];

		if (found.id == id) {
			judge->waiting[i] = judge->waiting[--judge->waiting_count];
			return found.attempt;
		}
	}
	return NULL;
}

void pinfold_judge_resume(struct pinfold_judge *judge, uint64_t id, bool once, const char *reason)
{
	struct pinfold_proxy_attempt *attempt = take_waiting(judge, id);
	struct pinfold_ruling ruling;

	if (!attempt)
		return;
	ruling = apply_rules(judge, attempt);
	if (once && ruling.verdict != PINFOLD_VERDICT_ALLOW)
		ruling = (struct pinfold_ruling){ .verdict = PINFOLD_VERDICT_ALLOW,
						  .rule = "approved:once" };
	if (ruling.verdict != PINFOLD_VERDICT_ALLOW)
		ruling.reason = reason;
	pinfold_proxy_answer(attempt, &ruling);
}

void pinfold_judge_retry(struct pinfold_judge *judge, uint64_t id)
{
	struct pinfold_proxy_attempt *attempt = take_waiting(judge, id);

	if (attempt)
		decide(judge, attempt);
}

/*
 * The kernel taints a label before the open of a watched file returns. So if there is no taint
 * now, the bytes already read from the client can't have come from such a file.
 */
static bool revoked(void *owner, struct pinfold_proxy_attempt *attempt,
		    struct pinfold_ruling *ruling)
{
	struct pinfold_judge *judge = owner;

	if ((attempt->state & STATE_GENERATION) != judge->generation) {
		bool had_rule = !(attempt->state & STATE_NO_RULE);

		*ruling = apply_rules(judge, attempt);
		if (had_rule && ruling->verdict != PINFOLD_VERDICT_ALLOW)
			return true;
	}
	if (attempt->state & STATE_IGNORES_TAINT || !is_tainted(judge))
		return false;
	attempt->state |= STATE_IGNORES_TAINT;
	*ruling = refuse(judge, attempt, PINFOLD_CAUSE_TAINTED);
	return true;
}

static bool names(void *owner, const struct pinfold_target *address)
{
	const struct pinfold_judge *judge = owner;

	return pinfold_hosts_find_address(&judge->policy->hosts, address->host.address,
					  address->port);
}

static void add_field(struct pinfold_buffer *note, const char *name, const char *value)
{
	if (!value)
		return;
	pinfold_buffer_printf(note, ",\"%s\":", name);
	pinfold_text_add_json(note, value);
}

/* Returns the start of a record, which send_note() ends. */
static struct pinfold_buffer begin_note(struct pinfold_judge *judge,
					const struct pinfold_proxy_attempt *attempt, const char *op,
					const char *target, enum pinfold_verdict verdict)
{
	struct pinfold_buffer note = {};
	char *exe __free = NULL;
	pid_t pid = 0;

	/* Searching /proc costs far more than a connection does, so only refusals name a process. */
	if (verdict != PINFOLD_VERDICT_ALLOW)
		pid = pinfold_socket_owner_find(judge->cgroup, attempt->client.inode, &exe);
	pinfold_buffer_printf(&note, "{\"op\":\"%s\",\"via\":\"proxy\",\"pid\":%d,\"uid\":%u", op,
			      pid, attempt->client.uid);
	add_field(&note, "exe", exe);
	add_field(&note, "target", target);
	return note;
}

static void send_note(struct pinfold_judge *judge, struct pinfold_buffer *note,
		      enum pinfold_verdict verdict)
{
	struct pinfold_error err;

	pinfold_buffer_puts(note, "}");
	/* A full queue shows in the log as a gap. Any other error means that the label is gone. */
	pinfold_kernel_note(judge->kernel, judge->label_id, pinfold_buffer_text(note), verdict,
			    &err);
}

static void record(void *owner, const struct pinfold_proxy_attempt *attempt, const char *target,
		   const struct pinfold_ruling *ruling)
{
	struct pinfold_judge *judge = owner;
	struct pinfold_buffer note __buffer = begin_note(judge, attempt, "connect", target,
							 ruling->verdict);

	add_field(&note, "proto", "tcp");
	add_field(&note, "rule", ruling->rule);
	add_field(&note, "reason", ruling->reason);
	if (ruling->grant && strcmp(ruling->grant, target))
		add_field(&note, "address", ruling->grant);
	if (ruling->verdict != PINFOLD_VERDICT_ALLOW && is_quiet(judge, attempt))
		pinfold_buffer_puts(&note, ",\"quiet\":true");
	send_note(judge, &note, ruling->verdict);
}

static void record_request(void *owner, const struct pinfold_proxy_attempt *attempt, json_t *fields,
			   bool allowed)
{
	enum pinfold_verdict verdict = allowed ? PINFOLD_VERDICT_ALLOW : PINFOLD_VERDICT_DENY;
	struct pinfold_buffer note __buffer = begin_note(owner, attempt, "request",
							 attempt->target.text, verdict);
	char *text __free = pinfold_must(json_dumps(fields, JSON_COMPACT | JSON_EMBED));

	pinfold_buffer_printf(&note, ",%s", text);
	send_note(owner, &note, verdict);
}

static void ask_ancestry(void *owner, const struct pinfold_proxy_attempt *attempt, uint64_t id,
			 json_t *commands)
{
	struct pinfold_judge *judge = owner;
	char *exe __free = NULL;

	judge->ask_ancestry(judge->asker, id,
			    pinfold_socket_owner_find(judge->cgroup, attempt->client.inode, &exe),
			    commands);
}

const struct pinfold_proxy_ops pinfold_judge_ops = {
	decide, revoked, names, refusal, record, record_request, ask_ancestry,
};

void pinfold_judge_set_policy(struct pinfold_judge *judge, const struct pinfold_policy *policy)
{
	judge->policy = policy;
	judge->generation++;
}

void pinfold_judge_release(struct pinfold_judge *judge)
{
	free(judge->waiting);
}
