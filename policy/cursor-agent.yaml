# SPDX-License-Identifier: GPL-2.0-only
version: 1
description: Cursor CLI, by the name of its command
extends: [cursor]
