/* An encoder in a model. Give it a submodel of its own. */
#pragma once

#include "core/learn/features/encoding.h"
#include "core/learn/model/model.h"

ew_status ew_encoder_save(ew_task *t, const ew_encoder *encoder, ew_model m);
ew_status ew_encoder_load(ew_task *t, ew_model m, ew_encoder *encoder);
