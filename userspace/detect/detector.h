/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs detections over the records of one label, live or stored. */
#ifndef PINFOLD_DETECT_DETECTOR_H
#define PINFOLD_DETECT_DETECTOR_H

#include "detect/detection.h"

struct pinfold_detector;

/* @fields are those of the "alert" record, and are valid only during the call. */
typedef void pinfold_alert_handler(json_t *fields, enum pinfold_response response, void *data);

/* Takes a list of detections, and the fields of a "start" record. Both are untrusted. */
struct pinfold_detector *pinfold_detector_new(json_t *detections, const json_t *start,
					      struct pinfold_error *err);
void pinfold_detector_free(struct pinfold_detector *detector);

PINFOLD_DEFINE_CLEANUP(struct pinfold_detector *, pinfold_detector_free)
#define __detector __cleanup(pinfold_detector_freep)

/*
 * If @handler is NULL, the state advances but no alert is raised. That is for records whose
 * alerts were raised before a restart.
 */
void pinfold_detector_feed(struct pinfold_detector *detector, const struct pinfold_entry *entry,
			   pinfold_alert_handler *handler, void *data);

#endif
