// SPDX-License-Identifier: GPL-2.0-or-later
#include "supervisor/desktop.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <systemd/sd-bus.h>
#include <uapi/pinfold.h>

#include "util/alloc.h"
#include "util/cleanup.h"

#define SERVICE "org.freedesktop.Notifications"
#define PATIENCE_MICROSECONDS 5000000

static atomic_bool sending;
static uint32_t last_id; /* the id to replace next time; only the sending thread uses it */

/* Include no text from the agent: notifications interpret markup, and show on a locked screen. */
static void show(const char *summary, const char *body, int milliseconds, uint32_t *id)
{
	sd_bus *bus __cleanup(sd_bus_close_unrefp) = NULL;
	sd_bus_message *reply __cleanup(sd_bus_message_unrefp) = NULL;

	if (sd_bus_open_user(&bus) >= 0 &&
	    sd_bus_set_method_call_timeout(bus, PATIENCE_MICROSECONDS) >= 0 &&
	    sd_bus_call_method(bus, SERVICE, "/org/freedesktop/Notifications", SERVICE, "Notify",
			       NULL, &reply, "susssasa{sv}i", "Pinfold", *id, "dialog-question",
			       summary, body, 0, 0, milliseconds) >= 0)
		sd_bus_message_read(reply, "u", id);
}

static void *send_notification(void *data)
{
	char *label_name __free = data;
	char *summary __free = pinfold_format("%s is waiting for your approval", label_name);

	show(summary, "Run pinfold approve in another terminal.", PINFOLD_APPROVAL_SECONDS * 1000,
	     &last_id);
	sending = false;
	return NULL;
}

void pinfold_desktop_tell_of_summary(const char *label_name)
{
	char *summary __free = pinfold_format("%s has ended, and left something to look at",
					      label_name);
	char *body __free =
		pinfold_format("In the project, run pinfold report %s and pinfold review.",
			       label_name);

	show(summary, body, 0, &(uint32_t){ 0 });
}

void pinfold_desktop_notify(const char *label_name)
{
	pthread_t thread;
	char *copy;

	if (atomic_exchange(&sending, true))
		return;
	copy = pinfold_strdup(label_name);
	if (!pthread_create(&thread, NULL, send_notification, copy)) {
		pthread_detach(thread);
		return;
	}
	free(copy);
	sending = false;
}
