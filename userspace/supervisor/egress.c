// SPDX-License-Identifier: GPL-2.0-only
#include "supervisor/egress.h"

#include "supervisor/socket_owner.h"
#include "util/alloc.h"
#include "util/text.h"

/* A request's note: the generation of the policy that last judged it, and these. */
#define NOTE_GENERATION UINT32_MAX
#define NOTE_UNRULED	(1ULL << 32) /* let through with no rule, so none can be taken away */
#define NOTE_LASTING	(1ULL << 33) /* a taint makes no difference to it, or no more */

static enum pinfold_verdict refusal(void *owner)
{
	const struct pinfold_egress *egress = owner;

	return egress->policy->mode == PINFOLD_MODE_ENFORCE ? PINFOLD_VERDICT_DENY :
							      PINFOLD_VERDICT_WOULD_DENY;
}

static struct pinfold_ruling refuse(struct pinfold_egress *egress,
				    const struct pinfold_proxy_request *request,
				    enum pinfold_cause cause)
{
	struct pinfold_explanation why = pinfold_rulebook_explain(NULL, PINFOLD_OP_CONNECT, cause,
								  NULL);

	return (struct pinfold_ruling){ refusal(egress), why.rule, why.reason,
					cause == PINFOLD_CAUSE_CLOSED ? request->target.text :
									NULL };
}

static struct pinfold_ruling judge(struct pinfold_egress *egress,
				   struct pinfold_proxy_request *request)
{
	const struct pinfold_policy *policy = egress->policy;
	const struct pinfold_target *target = &request->target;
	const struct pinfold_host_rule *rule = pinfold_hosts_find(&policy->hosts, &target->host,
								  target->port);

	request->note = egress->generation | (rule ? 0 : NOTE_UNRULED);
	if (!policy->narrow ||
	    (rule && pinfold_policy_outlasts_taint(policy, &target->host, target->port)))
		request->note |= NOTE_LASTING;
	if (!rule)
		return refuse(egress, request, PINFOLD_CAUSE_CLOSED);
	return (struct pinfold_ruling){ .verdict = PINFOLD_VERDICT_ALLOW, .rule = rule->name };
}

static bool is_tainted(struct pinfold_egress *egress)
{
	struct pinfold_label_info now;
	struct pinfold_error err;

	/* A taint is for good, and one that can't be ruled out counts. */
	if (egress->tainted || pinfold_kernel_get(egress->kernel, egress->id, &now, &err))
		return true;
	egress->tainted = now.state & PINFOLD_STATE_TAINTED;
	return egress->tainted;
}

static bool is_quiet(const struct pinfold_egress *egress,
		     const struct pinfold_proxy_request *request)
{
	return request->note & NOTE_UNRULED &&
	       pinfold_hosts_find(&egress->policy->quiet_hosts, &request->target.host,
				  request->target.port);
}

static void decide(void *owner, struct pinfold_proxy_request *request)
{
	struct pinfold_egress *egress = owner;
	struct pinfold_ruling ruling = judge(egress, request);

	if (ruling.verdict == PINFOLD_VERDICT_DENY && egress->ask && !is_quiet(egress, request) &&
	    (request->note & NOTE_LASTING || !is_tainted(egress)))
		egress->ask(egress->asker, request);
	else
		pinfold_proxy_answer(request, &ruling);
}

void pinfold_egress_resume(struct pinfold_egress *egress, struct pinfold_proxy_request *request,
			   bool once, const char *reason)
{
	struct pinfold_ruling ruling = judge(egress, request);

	if (once && ruling.verdict != PINFOLD_VERDICT_ALLOW)
		ruling = (struct pinfold_ruling){ .verdict = PINFOLD_VERDICT_ALLOW,
						  .rule = "approved:once" };
	if (ruling.verdict != PINFOLD_VERDICT_ALLOW)
		ruling.reason = reason;
	pinfold_proxy_answer(request, &ruling);
}

/*
 * The kernel taints a label before the open of a watched file returns. Bytes that were read from
 * the client before a clean answer here can therefore hold nothing of that file.
 */
static bool revoked(void *owner, struct pinfold_proxy_request *request,
		    struct pinfold_ruling *ruling)
{
	struct pinfold_egress *egress = owner;

	if ((request->note & NOTE_GENERATION) != egress->generation) {
		bool had_rule = !(request->note & NOTE_UNRULED);

		*ruling = judge(egress, request);
		if (had_rule && ruling->verdict != PINFOLD_VERDICT_ALLOW)
			return true;
	}
	if (request->note & NOTE_LASTING || !is_tainted(egress))
		return false;
	request->note |= NOTE_LASTING;
	*ruling = refuse(egress, request, PINFOLD_CAUSE_TAINTED);
	return true;
}

static bool names(void *owner, const struct pinfold_target *address)
{
	const struct pinfold_egress *egress = owner;

	return pinfold_hosts_find_address(&egress->policy->hosts, address->host.address,
					  address->port);
}

static void add_field(struct pinfold_buffer *note, const char *name, const char *value)
{
	if (!value)
		return;
	pinfold_buffer_printf(note, ",\"%s\":", name);
	pinfold_text_add_json(note, value);
}

static void record(void *owner, const struct pinfold_proxy_request *request, const char *target,
		   const struct pinfold_ruling *ruling)
{
	struct pinfold_egress *egress = owner;
	struct pinfold_buffer note __buffer = {};
	struct pinfold_error err;
	char *exe __free = NULL;
	pid_t pid = 0;

	/* Finding the process costs far more than serving it. */
	if (ruling->verdict != PINFOLD_VERDICT_ALLOW)
		pid = pinfold_socket_owner_find(egress->member, request->peer.inode, &exe);
	pinfold_buffer_printf(
		&note,
		"{\"op\":\"connect\",\"proto\":\"tcp\",\"via\":\"proxy\",\"pid\":%d,\"uid\":%u",
		pid, request->peer.uid);
	add_field(&note, "exe", exe);
	add_field(&note, "target", target);
	add_field(&note, "rule", ruling->rule);
	add_field(&note, "reason", ruling->reason);
	if (ruling->grant && strcmp(ruling->grant, target))
		add_field(&note, "address", ruling->grant);
	if (ruling->verdict != PINFOLD_VERDICT_ALLOW && is_quiet(egress, request))
		pinfold_buffer_puts(&note, ",\"quiet\":true");
	pinfold_buffer_puts(&note, "}");
	/* A full queue shows in the log as a gap. Anything else means that the label is gone. */
	pinfold_kernel_note(egress->kernel, egress->id, pinfold_buffer_text(&note), ruling->verdict,
			    &err);
}

static const struct pinfold_proxy_ops ops = { decide, revoked, names, refusal, record };

int pinfold_egress_open(struct pinfold_egress *egress, struct pinfold_error *err)
{
	if (pinfold_upstreams_read(&egress->upstreams, err))
		return -1;
	egress->listener = pinfold_proxy_listen(&egress->port, err);
	return egress->listener < 0 ? -1 : 0;
}

int pinfold_egress_start(struct pinfold_egress *egress, struct event_base *base,
			 struct pinfold_kernel *kernel, const struct pinfold_control_label *label,
			 pid_t member, const struct pinfold_policy *policy,
			 struct pinfold_error *err)
{
	struct pinfold_proxy_config config = {
		.ops = &ops,
		.owner = egress,
		.label = label->name,
		.cgroup = label->cgroup_id,
		.upstreams = &egress->upstreams,
		.patience.tv_sec = PINFOLD_PROXY_PATIENCE_SECONDS,
	};

	egress->kernel = kernel;
	egress->member = member;
	egress->policy = policy;
	egress->id = label->id;
	egress->proxy = pinfold_proxy_start(base, pinfold_take_fd(&egress->listener), &config, err);
	return egress->proxy ? 0 : -1;
}

void pinfold_egress_set_policy(struct pinfold_egress *egress, const struct pinfold_policy *policy)
{
	egress->policy = policy;
	egress->generation++;
	pinfold_proxy_review(egress->proxy);
}

void pinfold_egress_release(struct pinfold_egress *egress)
{
	pinfold_proxy_free(egress->proxy);
	if (egress->port)
		pinfold_closep(&egress->listener);
	pinfold_upstreams_clear(&egress->upstreams);
	*egress = (struct pinfold_egress){};
}
