// SPDX-License-Identifier: GPL-2.0-only
#include <linux/pid_namespace.h>
#include <linux/proc_fs.h>

#include "access.h"
#include "label.h"
#include "proc.h"

/* What tools like ps may read about an outside process. Not cmdline: arguments hold secrets. */
static const char *const public_files[] = {
	"cgroup",	 "comm",      "loginuid", "mountinfo", "mounts", "oom_score",
	"oom_score_adj", "sessionid", "stat",	  "statm",     "status",
};

void pinfold_proc_judge(const struct pinfold_label *label, struct pinfold_attempt *attempt)
{
	const struct dentry *dentry = attempt->target, *top = dentry;
	bool writes = attempt->op == PINFOLD_OP_WRITE, of_network = false;
	struct task_struct *task;
	int number;

	/* Nothing in procfs is ever renamed. */
	for (; !IS_ROOT(top->d_parent); top = top->d_parent)
		of_network |= !strcmp(top->d_name.name, "net");
	if (kstrtoint(top->d_name.name, 10, &number))
		return;

	task = pid_task(find_pid_ns(number, proc_pid_ns(dentry->d_sb)), PIDTYPE_PID);
	if (task && pinfold_task_label(task) == label) {
		/* Files such as uid_map. Those under net/ affect more than the process. */
		if (writes && !of_network)
			pinfold_access_waive_setting(attempt);
		return;
	}
	if (writes || d_is_dir(dentry) ||
	    match_string(public_files, ARRAY_SIZE(public_files), dentry->d_name.name) >= 0)
		return;
	pinfold_attempt_raise(attempt, PINFOLD_CAUSE_OUTSIDE);
}
