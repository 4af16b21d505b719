// SPDX-License-Identifier: GPL-2.0-only
#include "supervisor/egress.h"

#include "proxy/tcp.h"

void pinfold_egress_resume(struct pinfold_egress *egress, uint64_t id, bool once,
			   const char *reason)
{
	pinfold_judge_resume(&egress->judge, id, once, reason);
}

int pinfold_egress_open(struct pinfold_egress *egress, struct pinfold_error *err)
{
	if (pinfold_upstreams_read(&egress->upstreams, err))
		return -1;
	egress->listener = pinfold_tcp_listen(&egress->port, err);
	return egress->listener < 0 ? -1 : 0;
}

int pinfold_egress_start(struct pinfold_egress *egress, struct event_base *base,
			 const struct pinfold_control_label *label,
			 const struct pinfold_policy *policy, struct pinfold_error *err)
{
	struct pinfold_proxy_config config = {
		.ops = &pinfold_judge_ops,
		.owner = &egress->judge,
		.label_name = label->name,
		.cgroup_id = label->cgroup_id,
		.upstreams = &egress->upstreams,
		.timeout.tv_sec = PINFOLD_PROXY_TIMEOUT_SECONDS,
	};

	egress->judge = (struct pinfold_judge){ pinfold_kernel_open(err), label->id, label->cgroup,
						egress->ask, .asker = egress->asker };
	if (!egress->judge.kernel)
		return -1;
	pinfold_judge_set_policy(&egress->judge, policy);
	egress->proxy = pinfold_proxy_start(base, pinfold_take_fd(&egress->listener), &config, err);
	return egress->proxy ? 0 : -1;
}

void pinfold_egress_set_policy(struct pinfold_egress *egress, const struct pinfold_policy *policy)
{
	pinfold_judge_set_policy(&egress->judge, policy);
	pinfold_proxy_review(egress->proxy);
}

void pinfold_egress_release(struct pinfold_egress *egress)
{
	pinfold_proxy_free(egress->proxy);
	pinfold_judge_release(&egress->judge);
	pinfold_kernel_closep(&egress->judge.kernel);
	if (egress->port)
		pinfold_closep(&egress->listener);
	pinfold_upstreams_clear(&egress->upstreams);
	*egress = (struct pinfold_egress){};
}
