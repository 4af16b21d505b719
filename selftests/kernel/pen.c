// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <glob.h>
#include <linux/sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/pidfd.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "kernel/record.h"
#include "pen.h"
#include "rules/op.h"

#define must_command(name, ...)                                       \
	do {                                                          \
		struct pinfold_error error_;                          \
		if (pinfold_kernel_##name(__VA_ARGS__, &error_))      \
			give_up(#name " failed: %s", error_.text);    \
	} while (0)

struct pinfold_kernel *pinfold_link_open(void)
{
	struct pinfold_error error;
	struct pinfold_kernel *kernel = pinfold_kernel_open(&error);

	if (!kernel)
		give_up("%s", error.text);
	return kernel;
}

void pinfold_pen_prepare(struct pen *pen)
{
	static unsigned int made;

	*pen = (struct pen){ .kernel = pinfold_link_open() };
	sprintf(pen->name, LABEL_PREFIX "%d-%u", getpid(), ++made);
	sprintf(pen->cgroup, CGROUPS "/%d-%u", getpid(), made);
	must(mkdir(pen->cgroup, 0755));
	pen->cgroup_fd = must(open(pen->cgroup, O_DIRECTORY | O_CLOEXEC));
}

void pinfold_pen_open(struct pen *pen, const struct spec *spec, __u32 flags)
{
	const struct pinfold_object anchors[] = {
		{ .kind = PINFOLD_OBJECT_ANCHOR, .fd = must(open("/", O_PATH)), .path = "/" },
		{ .kind = PINFOLD_OBJECT_ANCHOR, .fd = must(open("/dev", O_PATH)), .path = "/dev" },
		{ .kind = PINFOLD_OBJECT_ANCHOR, .fd = must(open(".", O_PATH)), .path = WORLD },
	};
	struct pinfold_contents contents = { .objects = anchors, .object_count = 3 };
	void *table = pinfold_spec_compile(spec, &contents.table_size);

	contents.table = table;
	pinfold_pen_prepare(pen);
	must_command(create, pen->kernel, pen->name, USER, pen->cgroup_fd, flags, &contents,
		     &pen->id);
	for (size_t i = 0; i < contents.object_count; i++)
		close(anchors[i].fd);
	free(table);
}

static void remove_cgroup(const char *path)
{
	char pattern[256];
	glob_t inner;

	if (!rmdir(path) || errno == ENOENT)
		return;
	sprintf(pattern, "%s/cgroup.kill", path);
	must(pinfold_file_put(pattern, "1"));
	sprintf(pattern, "%s/*/", path);
	if (!glob(pattern, 0, NULL, &inner))
		for (size_t i = 0; i < inner.gl_pathc; i++)
			remove_cgroup(inner.gl_pathv[i]);
	globfree(&inner);
	wait_until(!rmdir(path));
}

static void forget_events(struct pen *pen)
{
	while (pen->count) {
		struct event *event = &pen->events[--pen->count];

		free(event->exe);
		free(event->target);
		free(event->source);
		free(event->text);
	}
	free(pen->events);
	pen->events = NULL;
}

void pinfold_pen_close(struct pen *pen)
{
	close(pen->cgroup_fd);
	remove_cgroup(pen->cgroup);
	if (pen->id)
		must_command(destroy, pen->kernel, pen->id);
	pinfold_kernel_close(pen->kernel);
	forget_events(pen);
}

void pinfold_pens_sweep(void)
{
	struct pinfold_kernel *kernel = pinfold_link_open();
	struct pinfold_label_info *labels;
	size_t count;

	remove_cgroup(CGROUPS);
	must_command(list, kernel, &labels, &count);
	for (size_t i = 0; i < count; i++)
		if (!strncmp(labels[i].name, LABEL_PREFIX, strlen(LABEL_PREFIX)))
			must_command(destroy, kernel, labels[i].id);
	free(labels);
	pinfold_kernel_close(kernel);
}

void pinfold_pen_swap(struct pen *pen, const struct spec *spec)
{
	struct pinfold_contents contents = {};
	void *table = pinfold_spec_compile(spec, &contents.table_size);

	contents.table = table;
	must_command(update, pen->kernel, pen->id, &contents);
	free(table);
}

void pinfold_pen_add(struct pen *pen, enum pinfold_object_kind kind, const char *file,
		     const char *name, __u32 rights)
{
	struct pinfold_object object = { kind, must(open(file, O_PATH)), (char *)name, rights };
	struct pinfold_contents contents = { .objects = &object, .object_count = 1 };

	must_command(update, pen->kernel, pen->id, &contents);
	close(object.fd);
}

struct pinfold_label_info pinfold_pen_get(struct pen *pen)
{
	struct pinfold_label_info info;

	must_command(get, pen->kernel, pen->id, &info);
	return info;
}

static void keep_event(struct pen *pen, const struct pinfold_event *found)
{
	size_t text_size = found->record.text_len + 1;

	pen->events = reallocarray(pen->events, pen->count + 1, sizeof(*pen->events));
	check(pen->events);
	pen->events[pen->count++] = (struct event){
		.head = found->record,
		.exe = strdup(found->exe),
		.target = strdup(found->target),
		.source = strdup(found->source),
		.text = memcpy(malloc(text_size), found->text, text_size),
	};
}

void pinfold_pen_read(struct pen *pen)
{
	struct pinfold_event event;
	struct pinfold_batch batch;
	size_t before;

	forget_events(pen);
	do {
		before = pen->count;
		must_command(read, pen->kernel, pen->id, pen->seq, &batch);
		pen->seq = batch.seq;
		while (pinfold_batch_next(&batch, &event))
			keep_event(pen, &event);
	} while (pen->count > before);
}

const struct event *pinfold_pen_find(const struct pen *pen, enum pinfold_op op,
				     enum pinfold_verdict verdict, enum pinfold_cause cause)
{
	for (size_t i = 0; i < pen->count; i++) {
		const struct pinfold_record *head = &pen->events[i].head;

		if (head->op == op && head->verdict == verdict && head->cause == cause)
			return &pen->events[i];
	}
	return NULL;
}

void pinfold_pen_print(const struct pen *pen)
{
	for (size_t i = 0; i < pen->count; i++) {
		const struct event *event = &pen->events[i];
		char endpoint[PINFOLD_ENDPOINT_MAX];

		fprintf(stderr, "#   %s %s cause %d flags %#x detail %#x %.80s %.80s %s\n",
			pinfold_verdict_name(event->head.verdict), pinfold_op_name(event->head.op),
			event->head.cause, event->head.flags, event->head.detail, event->target,
			event->source,
			event->head.port ? pinfold_record_endpoint(&event->head, endpoint) : "");
	}
}

pid_t pinfold_child_fork(const struct pen *pen, uid_t uid)
{
	/* Writing to cgroup.procs would wait for an RCU grace period each time. */
	struct clone_args arguments = {
		.flags = pen ? CLONE_INTO_CGROUP : 0,
		.cgroup = pen ? pen->cgroup_fd : 0,
		.exit_signal = SIGCHLD,
	};
	pid_t child = must(syscall(SYS_clone3, &arguments, sizeof(arguments)));

	if (child)
		return child;
	if (uid) {
		must(setresgid(uid, uid, uid));
		must(setresuid(uid, uid, uid));
		must(prctl(PR_SET_DUMPABLE, 1));
	}
	must(prctl(PR_SET_PDEATHSIG, SIGKILL));
	return 0;
}

int pinfold_child_wait(pid_t child)
{
	int status;

	must(waitpid(child, &status, 0));
	return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

void pinfold_child_offer(int fd)
{
	must(dup2(fd, STDIN_FILENO));
	must(kill(getpid(), SIGSTOP));
}

int pinfold_child_take(pid_t child)
{
	int process = must(pidfd_open(child, 0)), status, fd;

	must(waitpid(child, &status, WUNTRACED));
	check(WIFSTOPPED(status));
	fd = must(pidfd_getfd(process, STDIN_FILENO, 0));
	must(kill(child, SIGKILL));
	pinfold_child_wait(child);
	close(process);
	return fd;
}
