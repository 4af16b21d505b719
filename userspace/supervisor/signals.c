// SPDX-License-Identifier: GPL-2.0-or-later
#include "supervisor/signals.h"

#include <event2/event.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "supervisor/terminal.h"
#include "util/alloc.h"

#define FIRST_OFFER_US 20000

struct pinfold_signals {
	struct pinfold_job_control *job;
	struct pinfold_command_process *child;
	struct event *event;
	int fd;
	struct event *offer; /* a timer for lending the terminal */
	struct timeval offer_after;
};

/* A command that makes its own process group expects that group to be in the foreground. */
static bool lend_terminal(const struct pinfold_command_process *child)
{
	return pinfold_terminal_lend(child->pid) && !kill(-child->pid, SIGCONT);
}

/*
 * No event tells us of a new process group. Waiting for SIGTTIN isn't enough, since timeout(1)
 * doesn't stop when its child reads the terminal. So check for one at doubling intervals.
 */
static void on_offer(evutil_socket_t fd __maybe_unused, short what __maybe_unused, void *data)
{
	struct pinfold_signals *signals = data;

	if (!signals->child->pid || lend_terminal(signals->child))
		return;
	timeradd(&signals->offer_after, &signals->offer_after, &signals->offer_after);
	evtimer_add(signals->offer, &signals->offer_after);
}

static void start_offers(struct pinfold_signals *signals)
{
	signals->offer_after = (struct timeval){ .tv_usec = FIRST_OFFER_US };
	if (signals->child->interactive)
		evtimer_add(signals->offer, &signals->offer_after);
}

static void check_child(struct pinfold_signals *signals)
{
	struct pinfold_command_process *child = signals->child;
	int number;

	if (waitpid(child->pid, &child->status, WNOHANG | WUNTRACED) <= 0)
		return;
	if (!WIFSTOPPED(child->status)) {
		child->pid = 0;
		event_base_loopbreak(event_get_base(signals->event));
		return;
	}

	number = WSTOPSIG(child->status);
	if ((number == SIGTTIN || number == SIGTTOU) && lend_terminal(child))
		return;
	pinfold_job_control_stop(signals->job, child->pid, number);
	start_offers(signals);
}

static void forward(const struct pinfold_signals *signals, const struct signalfd_siginfo *info)
{
	pid_t child = signals->child->pid, sender = info->ssi_pid;
	bool own_group = getpgid(child) == child;
	int number = info->ssi_signo;

	if (info->ssi_code != SI_KERNEL) {
		/* Skip the supervisor's own SIGPIPE, and the waker's SIGCONT. */
		if (sender != getpid() && !(sender && sender == signals->job->waker))
			kill(own_group && number == SIGCONT ? -child : child, number);
	} else if (own_group) {
		kill(-child, number);
	} else if ((number == SIGHUP || number == SIGCONT) && getsid(0) == getpid()) {
		/* The terminal signals the whole group, except on a hang-up: only the leader then. */
		kill(child, number);
	}
}

static void on_signals(evutil_socket_t fd, short what __maybe_unused, void *data)
{
	struct pinfold_signals *signals = data;
	struct signalfd_siginfo info;

	while (signals->child->pid && read(fd, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGCHLD)
			check_child(signals);
		else
			forward(signals, &info);
	}
}

/* A signalfd, unlike libevent's signal events, tells who sent each. */
struct pinfold_signals *pinfold_signals_start(struct event_base *loop,
					      struct pinfold_command_process *command,
					      struct pinfold_job_control *job,
					      struct pinfold_error *err)
{
	struct pinfold_signals *signals __cleanup(pinfold_signals_freep) =
		pinfold_alloc(1, sizeof(*signals));
	sigset_t all;

	sigfillset(&all);
	signals->job = job;
	signals->child = command;
	signals->fd = signalfd(-1, &all, SFD_NONBLOCK | SFD_CLOEXEC);
	signals->event = pinfold_must(event_new(loop, signals->fd, EV_READ | EV_PERSIST, on_signals,
						signals));
	signals->offer = pinfold_must(evtimer_new(loop, on_offer, signals));
	if (signals->fd < 0 || event_add(signals->event, NULL)) {
		pinfold_error_errno(err, "can't receive signals");
		return NULL;
	}
	start_offers(signals);
	return pinfold_take(signals);
}

void pinfold_signals_free(struct pinfold_signals *signals)
{
	event_free(signals->offer);
	event_free(signals->event);
	pinfold_closep(&signals->fd);
	free(signals);
}
