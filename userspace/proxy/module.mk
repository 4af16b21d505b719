# SPDX-License-Identifier: GPL-2.0-only

# For b64_ntop().
LDLIBS += -lresolv
