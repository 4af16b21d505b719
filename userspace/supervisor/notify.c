// SPDX-License-Identifier: GPL-2.0-only
#include "supervisor/notify.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <systemd/sd-bus.h>
#include <uapi/pinfold.h>

#include "util/alloc.h"
#include "util/cleanup.h"

#define SERVICE "org.freedesktop.Notifications"

static atomic_bool sending;
static uint32_t shown; /* the notification that the next one replaces; the sender's alone */

/* It says nothing that the agent chose: a notification takes markup, and shows on a locked screen. */
static void *send_notification(void *data)
{
	char *label __free = data;
	char *summary __free = pinfold_format("%s is waiting for your approval", label);
	sd_bus *bus __cleanup(sd_bus_close_unrefp) = NULL;
	sd_bus_message *reply __cleanup(sd_bus_message_unrefp) = NULL;

	if (sd_bus_open_user(&bus) >= 0 &&
	    sd_bus_call_method(bus, SERVICE, "/org/freedesktop/Notifications", SERVICE, "Notify",
			       NULL, &reply, "susssasa{sv}i", "Pinfold", shown, "dialog-question",
			       summary, "Run pinfold approve in another terminal.", 0, 0,
			       PINFOLD_APPROVAL_SECONDS * 1000) >= 0)
		sd_bus_message_read(reply, "u", &shown);
	sending = false;
	return NULL;
}

void pinfold_notify_waiting(const char *label)
{
	pthread_t thread;
	char *copy;

	if (atomic_exchange(&sending, true))
		return;
	copy = pinfold_strdup(label);
	if (!pthread_create(&thread, NULL, send_notification, copy)) {
		pthread_detach(thread);
		return;
	}
	free(copy);
	sending = false;
}
