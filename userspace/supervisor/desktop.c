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

static atomic_bool sending;
static uint32_t last_id; /* the id to replace next time; only the sending thread uses it */

/* Include no text from the agent: notifications interpret markup, and show on a locked screen. */
static void *send_notification(void *data)
{
	char *label_name __free = data;
	char *summary __free = pinfold_format("%s is waiting for your approval", label_name);
	sd_bus *bus __cleanup(sd_bus_close_unrefp) = NULL;
	sd_bus_message *reply __cleanup(sd_bus_message_unrefp) = NULL;

	if (sd_bus_open_user(&bus) >= 0 &&
	    sd_bus_call_method(bus, SERVICE, "/org/freedesktop/Notifications", SERVICE, "Notify",
			       NULL, &reply, "susssasa{sv}i", "Pinfold", last_id, "dialog-question",
			       summary, "Run pinfold approve in another terminal.", 0, 0,
			       PINFOLD_APPROVAL_SECONDS * 1000) >= 0)
		sd_bus_message_read(reply, "u", &last_id);
	sending = false;
	return NULL;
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
