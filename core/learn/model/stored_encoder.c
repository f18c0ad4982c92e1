#include "core/learn/model/stored_encoder.h"

ew_status ew_encoder_save(ew_task *t, const ew_encoder *encoder, ew_model m) {
    EW_TRY(ew_model_put_text(t, m, "column", encoder->column));
    return encoder->one_hot ? ew_model_put_strings(t, m, "categories", encoder->categories)
                            : ew_model_put_integer(t, m, "width", (int64_t)encoder->width);
}

ew_status ew_encoder_load(ew_task *t, ew_model m, ew_encoder *encoder) {
    int64_t width = 0;
    *encoder = (ew_encoder){.one_hot = ew_model_has(m, "categories")};
    EW_TRY(encoder->one_hot ? ew_model_get_strings(t, m, "categories", &encoder->categories)
                            : ew_model_get_integer(t, m, "width", 0, UINT32_MAX, &width));
    encoder->width = encoder->one_hot ? encoder->categories.count : (size_t)width;
    return ew_model_get_text(t, m, "column", &encoder->column);
}
