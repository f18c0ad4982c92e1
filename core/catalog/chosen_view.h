/* For an entry whose view depends on its parameters. It declares EW_VIEW_WEIGHTS | EW_VIEW_NONE, and chooses here. */
#pragma once

#include "core/catalog/args.h"

/* Makes *chosen the input that the entry would have got with these EW_VIEW flags, and leaves the same notes. */
ew_status ew_choose_view(ew_task *t, const ew_input *in, unsigned flags, ew_input *chosen);
